import pytest

from tests.oversight.test_approvers import refusal

pytestmark = pytest.mark.xdist_group("oversight")

REFUSED = "Refund? [MELCHIOR:reject] [CASPER:reject]"


async def test_the_ruling_stays_and_a_gate_that_runs_again_sees_the_overruling(magi, team, run_as):
    gate = team.asker, "ask", REFUSED, "--council=refunds", "--case-id=refund-1"
    assert (await run_as(*gate)).code == 1
    for _ in range(2):
        done = await run_as(team.one, "overrule", "refund-1", "--reason=Gold customers get 60 days")
        assert (done.code, "Approved by one: Gold customers" in done.out) == (0, True)

    assert (await run_as(*gate)).code == 0
    assert (await run_as(*gate, "--format=markdown")).out.startswith("### MAGI: approved")
    asked = {"question": REFUSED, "council": "refunds", "case_id": "refund-1"}
    result = await team.asker.client.ask(**asked)
    assert (result.approved, result.final.verdict, result.overruling.by) == (
        True,
        "rejected",
        "one",
    )
    waited = await team.asker.http.post("cases?wait=true", json=asked)
    assert waited.json()["overruling"]["answer"] == "approve"
    events = [event.type async for event in team.asker.client.events("refund-1")]
    assert (events.count("case_closed"), events.count("final"), len(magi.model.calls)) == (1, 1, 3)

    label = await magi.bus.labels.get("refund-1")
    assert (label.verdict, label.right, label.note) == (
        "approve",
        False,
        "Gold customers get 60 days",
    )
    [listed] = (await team.asker.http.get("cases?conversation_id=refund-1")).json()["cases"]
    assert (listed["verdict"], listed["overruled_to"]) == ("rejected", "approve")
    await team.asker.client.ask("Why?", mode="followup", conversation_id="refund-1")
    assert "Approved by one: Gold customers" in str(magi.model.calls[-1].body)


async def test_it_passes_the_same_checks_of_who_may_decide(team):
    case_id = (await team.asker.client.ask(REFUSED, council="deploy")).case_id
    for outsider in (team.asker, team.support, team.admin):
        assert await refusal(outsider.client.overrule(case_id, "Please")) == "forbidden"
        assert (
            await outsider.http.post(f"cases/{case_id}/label", json={"right": False})
        ).status_code in (403, 404)
    for person in (team.one, team.one_again):
        assert not (await person.client.overrule(case_id, "It is safe")).approved
    result = await team.two.client.overrule(case_id, "It is safe")
    assert (result.approved, result.overruling.by) == (True, "one and two")


async def test_one_person_can_take_an_approval_back(team):
    case_id = (await team.asker.client.ask("Deploy?", council="deploy")).case_id
    assert await refusal(team.one.client.overrule(case_id, "Same", "approve")) == "conflict"
    assert not (await team.one.client.overrule(case_id, "It broke staging")).approved
    assert not (await team.asker.client.wait(case_id)).approved


async def test_what_cannot_be_overruled(team):
    async def tried(question, council):
        case_id = (await team.asker.client.ask(question, council=council)).case_id
        return await refusal(team.one.client.overrule(case_id, "Why"))

    assert await tried(REFUSED, "default") == "forbidden"
    assert await tried("Deploy? [CASPER:reject]", "deploy") == "conflict"
    assert await tried("Which?", "triage") == "invalid_request"
