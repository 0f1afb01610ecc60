import csv
import json
from datetime import timedelta

import pytest

from magi._runtime.stack import stack
from magi_recorder.database import FILE
from magi_shared.contract.events import CaseClosed
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.archive import NOON, claim, decided
from testbed.deployment import deployed


async def close(bus, outcome):
    await bus.cases.append_state(outcome)
    await bus.cases.append_once(CaseClosed(case_id=outcome.case_id, data=outcome.result))


@pytest.fixture(scope="module")
async def stocked():
    async with deployed("recorder", "gateway") as magi:
        await close(magi.bus, decided(claim("lamp", "灯台を\n塗る? \x1b[2J[red]x"), approvals=1))
        for number in range(205):
            await magi.bus.cases.append_state(
                decided(claim(f"old-{number}", at=NOON - timedelta(days=9)))
            )
        yield magi


@pytest.fixture
def cases(run, stocked):
    return lambda *arguments, **options: run("cases", *arguments, "--url", stocked.url, **options)


async def test_the_list_takes_filters_as_people_type_them(cases):
    shown = await cases("list", "-q", "灯", "--verdict=Reject", "--split", "--since=1 March 2026")

    assert shown.code == 0
    for part in ("lamp", "rejected, split", "灯台を 塗る? \ufffd[2J[red]x"):
        assert part in shown.out
    assert "old" not in shown.out
    assert "No case matches" in (await cases("list", "--verdict=held")).err


async def test_a_limit_may_span_pages_and_a_cursor_goes_on_from_it(cases):
    first = json.loads((await cases("list", "--json", "--limit=203")).out)
    rest = json.loads((await cases("list", "--json", "--cursor", first["next_cursor"])).out)

    assert len({case["case_id"] for case in first["cases"] + rest["cases"]}) == 206
    assert (len(rest["cases"]), rest["next_cursor"]) == (3, None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["list", "--verdict=yes"], "--verdict: Input should be 'approved'"),
        (["list", "--until=03/04/2026"], "--until: '03/04/2026' could mean more than one day"),
        (["list", "--conversation=a b"], "--conversation"),
        (["show", "../keys"], "not a case id"),
        (["show", "nope"], "no case 'nope'"),
        (["export", "lamp", "--split"], "not both"),
        (["export", "-o", "cases.xlsx"], "--format"),
    ],
)
async def test_bad_input_is_named(cases, arguments, cause):
    refused = await cases(*arguments)

    assert (refused.code, refused.out) == (2, "")
    assert cause in refused.err


async def test_showing_a_rejection_succeeds(cases):
    shown = await cases("show", "lamp")

    assert shown.code == 0
    for part in ("MELCHIOR-1 · APPROVE · 80%", "CASPER-3 · REJECT", "否決 REJECTED"):
        assert part in shown.out
    assert "\x1b" not in shown.out
    assert json.loads((await cases("show", "lamp", "--json")).out)["case_id"] == "lamp"


async def test_an_export_goes_by_the_suffix_and_a_failed_one_spares_the_file(cases, tmp_path):
    file = tmp_path / "Cases.CSV"
    assert (await cases("export", "--no-split", "-o", file)).code == 0
    assert (await cases("export", "nope", "-o", file)).code == 2

    assert len(list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))) == 205
    assert list(tmp_path.iterdir()) == [file]
    assert (await cases("export", "lamp", "--format=MD")).out.startswith("# Case lamp\n")


async def test_deleting_asks_first(cases, stocked):
    await close(stocked.bus, decided(claim("doomed", "Sell the lamp?")))

    for answer in (b"n\n", b""):
        kept = await cases("delete", "doomed", stdin=answer)
        assert kept.code != 0
        assert "Sell the lamp?" in kept.err
        assert "Nothing was deleted" in kept.err
    assert (await cases("delete", "doomed", stdin=b"y\n")).code == 0
    assert (await cases("show", "doomed")).code == 2


async def test_with_no_server_the_commands_work_on_the_data_folder(run, tmp_path):
    settings = Settings(data_dir=tmp_path / "data", port=0, fsync=False)
    async with stack(settings, [], lasting=False) as own, connect(own.settings, "test") as bus:
        await close(bus, decided(claim("one", "Buy xyzzy?")))
    database = settings.data_dir / FILE

    assert (await run("rebuild")).out == "Rebuilt from the log: 1 case.\n"
    assert b"xyzzy" in database.read_bytes()
    assert (await run("cases", "delete", "one", "--yes")).out == "Deleted.\n"
    assert b"xyzzy" not in database.read_bytes()
