import asyncio
import json
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from magi_gateway.application.case_service import CaseService
from magi_shared.batch.budget import CostCap
from magi_shared.batch.journal import journal_at
from magi_shared.contract.errors import Refusal
from magi_shared.contract.result import Usage
from testbed.processes import MAGI, environment
from testbed.scripted_model import Reply, default
from tests.trust.cases import BAD, SPLIT, column, load, save
from tests.waiting import eventually

BATCH = "batch", "in.csv", "--out", "out.csv"


def questions(count):
    return save("in.csv", ["question"], *([f"Ship {number}?"] for number in range(count)))


async def test_rows_keep_their_order_and_columns_and_a_bad_one_stops_nothing(magi, run):
    magi.model.script = lambda seen: replace(default(seen), seconds=0.2 * ("Slow" in seen.prompt))
    rows = [["1", "Slow?", "a diff", "secret"], ["2", "", "", "x"], ["3", f"=Drop {BAD}", "", "-4"]]
    save("in.csv", ["Title"], ["ID", "Question", "Context", "Note"], *rows)
    done = await run(*BATCH)
    said = ["No model sees these columns: ID, Note.", "magi: Row 4: It has no question"]
    assert (done.code, done.err.splitlines()) == (2, said)
    assert "3 rows: 1 approved, 1 rejected, 1 invalid" in done.out
    assert [(r["ID"], r["Note"], r["magi_verdict"]) for r in load("out.csv")] == [
        ("1", "secret", "approved"),
        ("2", "x", ""),
        ("3", "-4", "rejected"),
    ]
    assert column("out.csv", "Question")[2].startswith("'=Drop")
    assert column("out.csv", "magi_casper-3_vote") == ["approve", "", "reject"]
    seen = [json.dumps(call.body) for call in magi.model.calls]
    assert (sum("a diff" in s for s in seen), sum("secret" in s for s in seen)) == (3, 0)


async def test_a_second_run_pays_only_for_what_failed_or_changed(magi, run):
    magi.model.script = lambda seen: Reply(status=400) if "Flaky" in seen.prompt else default(seen)
    save("in.csv", ["question"], ["Fine?"], ["Flaky?"], ["Fine?"])
    first = await run(*BATCH)
    assert (first.code, column("out.csv", "magi_verdict")) == (4, ["approved", "", "approved"])
    assert "Row 3: " in first.err
    assert column("out.csv", "magi_cost_usd")[2] == "0"

    magi.model.script = default
    magi.model.calls.clear()
    save("in.csv", ["question"], ["New?"], ["Flaky?"], ["Fine?"])
    assert (await run(*BATCH)).code == 0
    assert column("out.csv", "magi_verdict") == ["approved"] * 3
    assert len(magi.model.calls) == 6
    assert not any("Fine?" in call.prompt for call in magi.model.calls)
    await run(*BATCH, "--fresh")
    assert len(magi.model.calls) == 15


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
async def test_an_interrupted_batch_pays_for_no_row_twice(magi, run, ending):
    gate = asyncio.Event()
    magi.model.script = lambda seen: replace(
        default(seen), gate=None if "Ship 0" in seen.prompt else gate
    )
    questions(6)
    process = await asyncio.create_subprocess_exec(
        *MAGI, *BATCH, "--concurrency=2", env=environment({"MAGI_URL": magi.url}), stderr=-1
    )
    try:
        await eventually(lambda: len(magi.model.calls) >= 9, within_s=60)
        assert len(magi.model.calls) == 9
    finally:
        process.send_signal(ending)
        said = await process.stderr.readline()
        gate.set()
        await process.communicate()
    if ending == signal.SIGINT:
        assert (process.returncode, said.startswith(b"Finishing")) == (130, True)
        assert column("out.csv", "magi_status") == ["completed"] * 3 + ["pending"] * 3
    assert (await run(*BATCH)).code == 0
    assert column("out.csv", "magi_verdict") == ["approved"] * 6
    assert len(magi.model.calls) == 18


async def test_the_cap_on_cost_holds_across_runs(magi, run):
    questions(1)
    await run(*BATCH)
    cap = 3.5 * float(column("out.csv", "magi_cost_usd")[0])
    questions(8)
    for _ in range(2):
        done = await run(*BATCH, f"--max-cost={cap}")
        assert (done.code, "Raise --max-cost" in done.err) == (4, True)
        assert column("out.csv", "magi_status") == ["completed"] * 3 + ["pending"] * 5


def test_under_a_cap_one_case_goes_first_and_an_unknown_price_stops_the_rest():
    budget = CostCap(cap=1, spent=0, dearest=0)
    assert (budget.allows(1), budget.allows(2)) == (True, False)
    budget.charge(0, Usage(input_tokens=9, cost_usd=0))
    assert budget.allows(500)
    budget.charge(0, Usage(input_tokens=9))
    assert not budget.allows(1)
    assert "price is unknown" in budget.why_it_stops()


async def test_a_row_that_waits_has_no_verdict_until_a_person_gives_one(magi, run):
    save("in.csv", ["question"], [f"Ship? {SPLIT}"])
    assert (await run(*BATCH, "--on-split=human")).code == 3
    [row] = load("out.csv")
    assert (row["magi_verdict"], row["magi_council_verdict"]) == ("", "approved")
    await magi.client.rule(row["magi_case_id"], "reject", "No.")
    assert (await run(*BATCH, "--on-split=human")).code == 0
    [row] = load("out.csv")
    assert (row["magi_verdict"], row["magi_decided_by"]) == ("rejected", "person")
    assert len(magi.model.calls) == 3


async def test_a_rate_limit_is_waited_out(magi, run, monkeypatch):
    draw, refusals = (
        CaseService.use_quota,
        [Refusal("rate_limited", "Not so fast", retry_after_s=1)],
    )

    async def limited(deployment, caller):
        if refusals:
            raise refusals.pop()
        await draw(deployment, caller)

    monkeypatch.setattr(CaseService, "use_quota", limited)
    questions(2)
    assert ((await run(*BATCH)).code, refusals, len(magi.model.calls)) == (0, [], 6)


async def test_a_case_that_the_server_no_longer_has_is_asked_anew(magi, run):
    save("in.csv", ["question"], [f"Ship? {SPLIT}"])
    await run(*BATCH, "--on-split=human")
    [case_id] = column("out.csv", "magi_case_id")
    await magi.client.cancel(case_id)
    await magi.client.wait(case_id)
    await magi.http.delete(f"/api/v1/cases/{case_id}")
    assert (await run(*BATCH, "--on-split=human")).code == 3
    assert column("out.csv", "magi_case_id") != [case_id]


async def test_a_refused_key_stops_the_batch_early(magi, run):
    magi.model.script = lambda _: Reply(status=401)
    questions(40)
    done = await run(*BATCH, "--concurrency=2")
    assert (done.code, "key was refused" in done.err) == (4, True)
    assert column("out.csv", "magi_status").count("pending") > 25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out=in.csv"], "is the input"),
        (["--out=out.pdf"], "must end in"),
        (["--out=no/out.csv"], "no folder"),
        (["--rule=most"], "'rule'"),
        (["--council=nobody"], "no council 'nobody'"),
        (["--max-cost=nan"], "--max-cost"),
        (["--context-column=diff"], "no column named 'diff'"),
    ],
)
async def test_bad_usage_costs_nothing_and_writes_nothing(magi, run, arguments, cause):
    questions(2)
    done = await run(*BATCH, *arguments)
    assert (done.code, cause in done.err, magi.model.calls) == (2, True, [])
    with pytest.raises(FileNotFoundError):
        load("out.csv")


async def test_two_runs_cannot_share_an_output(magi, run):
    questions(1)
    with journal_at(Path("out.csv.journal"), None):
        done = await run(*BATCH)
    assert (done.code, "Another run" in done.err) == (2, True)


async def test_rows_that_lost_a_seat_are_counted_and_asked_again(magi, run):
    def script(seen):
        lost = seen.persona == "CASPER" and "Ship 1?" in seen.prompt
        return Reply(status=400) if lost else default(seen)

    magi.model.script = script
    questions(3)
    first = await run(*BATCH)
    assert (first.code, "3 rows: 3 approved. 1 lost a seat." in first.out) == (0, True)

    magi.model.script = default
    magi.model.calls.clear()
    assert "lost a seat" not in (await run(*BATCH)).out
    assert [call.prompt for call in magi.model.calls] == ["Ship 1?"] * 3
    assert column("out.csv", "magi_casper-3_vote") == ["approve"] * 3
