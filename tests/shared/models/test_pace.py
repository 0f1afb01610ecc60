"""The pure rules of the pace, against each kind of limit, in simulated time."""

import heapq
from itertools import count

import pytest

from magi_shared.models.pace import CallRefused, CallSent, CallTaken, Pace
from magi_shared.models.rate_limits import limits_in, throttling_in
from magi_shared.models.vocabulary import Limit, Throttled
from testbed.scripted_model import RateLimit

COST = {"requests": 1, "tokens": 500}
TICK_S, FIRST_BYTE_S = 0.02, 0.2


def work_through(limit, calls=600, pace=None):
    """A batch that always has a call ready."""
    pace, answers, order = pace or Pace(), [], count()
    for now in (1000 + tick * TICK_S for tick in range(200_000)):
        while answers and answers[0][0] <= now:
            pace.hear(heapq.heappop(answers)[2], now)
        if len(limit.taken) == calls:
            return limit
        has_room = len(answers) < min(24, pace.most_unanswered(now, background=True))
        if has_room and not pace.wait(COST, now, background=True):
            pace.hear(CallSent(cost=COST), now)
            taken, headers = limit.admit(COST["tokens"], now)
            about = {"cost": COST, "age_s": FIRST_BYTE_S}
            news = (
                CallTaken(**about, limits=limits_in(headers))
                if taken
                else CallRefused(**about, throttled=throttling_in(headers, limit.measure))
            )
            heapq.heappush(answers, (now + FIRST_BYTE_S, next(order), news))
    raise AssertionError(f"Only {len(limit.taken)} calls were made")


@pytest.mark.parametrize("tells", ["limits", "retry-after", "nothing"])
@pytest.mark.parametrize(("kind", "burst_s"), [("bucket", 60), ("bucket", 5), ("window", 60)])
@pytest.mark.parametrize(
    ("per_minute", "measure"), [(50, "requests"), (300, "requests"), (60_000, "tokens")]
)
def test_a_batch_uses_the_limit_and_is_seldom_refused(per_minute, measure, kind, burst_s, tells):
    limit = work_through(RateLimit(per_minute, kind, measure, burst_s, tells))
    assert limit.share_used() >= 0.9
    assert limit.refused <= 0.1 * (600 + limit.refused)


def test_a_limit_that_is_set_is_never_met():
    limit = RateLimit(50, "window", tells="nothing")
    work_through(limit, pace=Pace({"requests": 50}))
    assert (limit.refused, limit.share_used() >= 0.9) == (0, True)


def test_a_gate_may_use_at_once_what_a_batch_must_spread_out():
    pace = Pace()
    pace.hear(CallSent(cost={"requests": 48}), 0)
    pace.hear(CallTaken(cost=COST, age_s=0, limits=(Limit("requests", 50, 2),)), 0)
    assert pace.wait(COST, 0, background=True) > 1
    for _ in range(2):
        assert pace.wait(COST, 0, background=False) == 0
        pace.hear(CallSent(cost=COST), 0)
    assert pace.wait(COST, 0, background=False) == pytest.approx(1.2)


def test_a_storm_leaves_no_slow_pace_behind_for_gates():
    pace = Pace()
    pace.hear(CallTaken(cost=COST, age_s=0), 0)
    for now in range(30, 60, 3):
        pace.hear(CallRefused(cost=COST, age_s=0, throttled=Throttled()), now)
    assert 0 < pace.wait(COST, 58, background=False) <= 2
    for _ in range(100):
        assert pace.wait(COST, 60, background=False) == 0
        pace.hear(CallSent(cost=COST), 60)


@pytest.mark.parametrize(
    ("headers", "said", "seconds"),
    [
        ({"retry-after": "7"}, "", 7),
        ({"retry-after": "7", "retry-after-ms": "6500"}, "", 6.5),
        ({}, "Please try again in 820ms.", 0.82),
        ({}, "Quota exceeded. Please retry in 34.5s.", 34.5),
        ({"retry-after": "nan"}, "", None),
    ],
)
def test_the_wait_is_read_however_it_is_told(headers, said, seconds):
    assert throttling_in(headers, said).retry_after_s == seconds


def test_limits_are_read_from_both_families_of_headers():
    headers = {
        "anthropic-ratelimit-input-tokens-limit": "30000",
        "anthropic-ratelimit-input-tokens-remaining": "29000",
        "x-ratelimit-limit-requests": "500",
        "x-ratelimit-limit-tokens": "-1",
    }
    assert limits_in(headers) == (Limit("input_tokens", 30_000, 29_000), Limit("requests", 500))
