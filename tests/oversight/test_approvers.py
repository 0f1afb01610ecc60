"""Who may decide, how many it takes, and what happens when nobody does."""

import asyncio
import json
from datetime import timedelta

import pytest

from magi import MagiError
from magi_gatekeeper.council_files import load_councils
from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.tool import Tool
from magi_shared.contract.errors import Refusal
from magi_shared.contract.oversight import Expires
from testbed.scripted_model import default
from tests.approvals.test_approvals import start, teller
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("oversight")

SPLIT = "Deploy? [CASPER:reject]"
PAY = [("pay", {"to": "ann", "amount": 5})]


async def refusal(call):
    with pytest.raises(MagiError) as refused:
        await call
    return refused.value.code


async def payment(magi, calls=PAY, **more):
    case = await start(magi, calls, agent="treasurer", client=magi.people.asker.client, **more)
    [(_, pending)] = [
        each
        async for each in magi.bus.pending.waiting(case.case_id)
        if each.pending.kind == "approval"
    ]
    return pending


async def test_a_ruling_takes_two_of_the_group_and_neither_the_asker_nor_an_admin(team, run_as):
    case_id = (await team.asker.client.ask(SPLIT, council="deploy")).case_id
    for outsider in (team.asker, team.support, team.admin):
        for verdict in ("approve", "reject"):
            assert await refusal(outsider.client.rule(case_id, verdict, "Why")) == "forbidden"

    counted = await run_as(team.one, "rule", case_id, "approve", "--reason=Looks safe")
    assert (counted.code, "Counted: 1 of 2 (one)" in counted.out) == (0, True)
    assert (await team.one_again.client.rule(case_id, "approve", "Twice")).status == "waiting"

    result = await team.two.client.rule(case_id, "approve", "Agreed")
    assert (result.approved, result.final.by) == (True, "one and two")
    assert result.final.reason == "Looks safe / Agreed"
    assert (await team.one.client.rule(case_id, "approve", "Looks safe")).approved
    assert await refusal(team.one.client.rule(case_id, "reject", "No")) == "conflict"


async def test_one_refusal_ends_it_even_from_someone_who_had_approved(team):
    case_id = (await team.asker.client.ask(SPLIT, council="deploy")).case_id
    await team.one.client.rule(case_id, "approve", "Fine")
    result = await team.one.client.rule(case_id, "reject", "I have read it again")
    assert (result.final.verdict, result.final.by) == ("rejected", "one")
    assert await refusal(team.two.client.rule(case_id, "approve", "Fine")) == "conflict"


async def test_a_choice_takes_two_who_pick_the_same(team):
    case_id = (await team.asker.client.ask("Which? [CASPER:P2]", council="triage")).case_id
    await team.one.client.rule(case_id, "P1", "Bad")
    assert (await team.two.client.rule(case_id, "P3", "Mild")).status == "waiting"
    assert await refusal(team.one.client.rule(case_id, "P3", "Mild")) == "conflict"
    final = (await team.support.client.rule(case_id, "p3", "Mild")).final
    assert (final.choice, final.by) == ("P3", "two and support")


async def test_a_tool_runs_once_two_have_approved_at_the_same_moment(magi, team, ran, run_as):
    pending = await payment(magi)
    assert pending.expires - pending.ts == pytest.approx(
        timedelta(hours=2), abs=timedelta(seconds=5)
    )
    for outsider in (team.asker, team.support, team.admin):
        assert await refusal(outsider.client.approve(pending.id, True)) == "forbidden"
    assert "Counted: 1 of 2" in (await run_as(team.one, "approvals", "approve", pending.id)).out
    await team.one_again.client.approve(pending.id, True)
    assert (ran, await magi.bus.cases.reply(pending.case_id, pending.token)) == ([], None)

    await asyncio.gather(
        *(each.client.approve(pending.id, True) for each in [team.one, team.two] * 3)
    )
    await team.asker.client.wait(pending.case_id)
    assert ran == [("ann", 5)]


async def test_a_ruling_on_the_guards_case_does_not_stand_in_for_the_approvers(magi, team, ran):
    await team.admin.http.put("councils/tool-guard/policy", json={"fit": None})
    try:
        magi.model.script = teller([("wire", {"to": "ann"})])
        task = await team.asker.client.submit("Settle up", mode="task", agent="treasurer")
        withheld = await eventually(lambda: first(magi, "calibration"))
        await team.support.client.rule(withheld.case_id, "approve", "Go on")
        pending = await eventually(lambda: first(magi, "approval", task))
    finally:
        await team.admin.http.delete("councils/tool-guard/policy")
    assert (ran, pending.approvers.count) == ([], 2)
    await team.one.client.approve(pending.id, False)


async def first(magi, kind, case_id="*"):
    found = [each.pending async for each in magi.bus.pending.waiting(case_id)]
    return next((pending for pending in found if pending.kind == kind), None)


async def test_an_approver_sees_what_they_may_decide_and_what_they_have_decided(team):
    shown, other = [await team.asker.client.attach(name, b"plan") for name in ("a.txt", "b.txt")]
    await team.asker.client.ask("Elsewhere?", attachments=[other])
    case_id = (await team.asker.client.ask(SPLIT, council="deploy", attachments=[shown])).case_id

    async def seen_by(person):
        paths = f"cases/{case_id}", f"attachments/{shown}", f"attachments/{other}"
        return [(await person.http.get(path)).status_code for path in paths]

    assert await seen_by(team.one) == await seen_by(team.two) == [200, 200, 404]
    assert await seen_by(team.support) == [404] * 3
    assert (await team.support.http.get(f"approvals?case_id={case_id}")).json()["approvals"] == []
    await team.one.client.rule(case_id, "reject", "No")
    await team.asker.client.wait(case_id)
    assert (await seen_by(team.one), await seen_by(team.two)) == ([200, 200, 404], [404] * 3)


async def test_a_wait_that_expires_is_rejected_and_is_nobodys_label(magi, team):
    case_id = await team.asker.client.submit(SPLIT, council="hurried")
    result = await team.asker.client.wait(case_id)
    assert (result.final.verdict, result.final.decided_by, result.final.by) == (
        "rejected",
        "expiry",
        None,
    )
    assert await magi.bus.labels.get(case_id) is None
    assert await refusal(team.one.client.rule(case_id, "approve", "Late")) == "conflict"


async def test_an_answer_whose_reply_was_lost_can_be_given_again(magi, team):
    case_id = (await team.asker.client.ask(SPLIT, on_split="human")).case_id
    first, again = [await team.one.client.rule(case_id, "reject", "No") for _ in range(2)]
    assert first == again
    assert await refusal(team.two.client.rule(case_id, "reject", "No")) == "conflict"

    pending = await payment(magi)
    for _ in range(2):
        await team.one.client.approve(pending.id, False, "No")
    assert await refusal(team.two.client.approve(pending.id, False, "No")) == "conflict"

    magi.model.script = default
    case_id = (await team.asker.client.ask(SPLIT, council="refunds", on_split="human")).case_id
    assert [(await team.asker.client.cancel(case_id)).status for _ in range(2)] == ["cancelled"] * 2


async def test_nobody_is_asked_about_a_call_that_could_not_run(magi, team):
    calls = [("pay", {"to": "ann", "amount": "a lot"}), ("wire", {})]
    case = await start(magi, calls, agent="treasurer", client=team.asker.client)
    assert [said.startswith("Bad arguments") for said in json.loads(case.response)] == [True] * 2
    assert not any(seen.schema for seen in magi.model.calls)


def test_a_servers_tool_is_held_to_its_schema_if_that_can_be_followed():
    schema = {"type": "object", "properties": {"amount": {"type": "integer"}}}
    with pytest.raises(ToolError, match="amount: 'x' is not of type 'integer'"):
        Tool("pay", "", schema, None).check({"amount": "x"})
    for odd in ({"$ref": "elsewhere.json"}, {"type": "nonsense"}):
        assert Tool("pay", "", odd, None).check({"amount": "x"}) is None


@pytest.mark.parametrize("typed", [5400, "90m", "1.5H", "1h30m", "1 hour 30 min", "5400 seconds"])
def test_a_length_of_time_as_people_type_it(typed):
    assert Expires(after=typed).after == 5400


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("expires: {after: 1d, then: approve}", "'reject'"),
        ("expires: {after: 1 month}", "not a length of time"),
        ("approvers: {group: sre}", "unknown field 'approvers.group'"),
        ("approvers: {count: 0}", "greater than or equal to 1"),
        ("notify: {mail: 'a@b.test, c@d.test'}", "notify.mail"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, line, said):
    (tmp_path / "default.yaml").write_text(line)
    with pytest.raises(Refusal, match=said):
        load_councils(tmp_path)
