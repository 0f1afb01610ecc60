from datetime import UTC, datetime, time, timedelta, timezone

import pytest

from magi_shared.contract.dates import moment

DAY = datetime(2026, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-04",
        " 2026/3/4 ",
        "2026.03.04",
        "20260304",
        "4 mar 2026",
        "March 4th, 2026",
        "２０２６年３月４日",
    ],
)
def test_a_day_in_any_spelling_runs_from_its_start_to_its_end(typed):
    assert moment(typed, end=False) == DAY
    assert moment(typed, end=True) == datetime.combine(DAY, time.max, UTC)


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-04T09:30Z",
        "2026-03-04 9:30",
        "2026-03-04T18:30+09:00",
        "2026-03-04T18:30:00.000 09:00",
        "4 March 2026 9:30am UTC",
    ],
)
def test_a_time_is_that_moment_at_either_end(typed):
    assert moment(typed, end=False) == moment(typed, end=True) == DAY.replace(hour=9, minute=30)


def test_a_day_is_where_the_user_is():
    tokyo = timezone(timedelta(hours=9))

    assert moment("2026-03-04", end=False, zone=tokyo) == DAY - timedelta(hours=9)
    assert moment("31/3/2026", end=False) == moment("3/31/2026", end=False) == DAY.replace(day=31)
    assert moment("Yesterday", end=False) < datetime.now(UTC) < moment("today", end=True)


@pytest.mark.parametrize(
    "typed", ["03/04/2026", "2026-03", "March 4", "9:30", "26-03-04", "13/03/12"]
)
def test_a_date_with_several_meanings_is_refused(typed):
    with pytest.raises(ValueError, match="more than one day"):
        moment(typed, end=False)


@pytest.mark.parametrize(
    "typed", ["soon", " ", "2026-02-30", "2026-03-04 9:30 CST", "0001-01-01T00:00+09:00", "9" * 40]
)
def test_what_is_no_date_is_refused_with_an_example(typed):
    with pytest.raises(ValueError, match="not a date: write 2026"):
        moment(typed, end=False)
