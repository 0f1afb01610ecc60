import pytest

from magi_shared.contract.trust import Label
from magi_shared.domain.precedents import text_of
from magi_shared.evaluation.trials import Trial
from testbed.scripted_model import vote
from tests.precedents.tickets import add, at, state_of, taught, ticket
from tests.waiting import eventually

BILLING = "charged twice invoice refund card payment"


@pytest.mark.slow
async def test_close_precedents_decide_with_no_model_and_audits_go_on(magi):
    found = await taught(magi, "triage")
    assert (found.fit.rung.errors, found.fit.covers_seats) == (0, False)
    result = await magi.client.ask(BILLING, council="triage")
    final = result.final
    assert (result.status, final.decided_by, final.choice) == ("completed", "precedent", "billing")
    assert (magi.model.calls, result.usage.cost_usd, len(final.precedents)) == ([], 0, 10)
    events = [event.type async for event in magi.client.events(result.case_id)]
    assert events == ["case_opened", "final", "case_closed"]

    strange = await magi.client.ask("Where is the office?", council="triage")
    assert (strange.waiting.reason, len(magi.model.calls)) == ("calibration", 1)
    await magi.http.post(
        f"/api/v1/cases/{strange.case_id}/ruling", json={"reason": "I looked", "choice": "support"}
    )
    marked = await magi.http.post(f"/api/v1/cases/{result.case_id}/label", json={"right": False})
    label = Label(**marked.json())
    assert (label.source, label.right) == ("audit", False)
    [today] = (await magi.http.get(at("triage", "shares"))).json()["days"]
    counts = [today[name] for name in ("precedent", "council", "person", "audited", "wrong")]
    assert counts == [1, 0, 1, 1, 1]
    assert "alone by precedent, where" in (await state_of(magi, "triage"))["message"]
    deeds = (await magi.http.get("/api/v1/audit", params={"case_id": result.case_id})).json()
    assert [entry["action"] for entry in deeds["entries"]] == ["asked"]

    again = await magi.client.ask(BILLING, council="triage")
    assert again.status == "waiting", "A person has said otherwise of these very words"
    assert again.proposed.precedents[0].id == result.case_id


async def test_they_leave_alone_what_they_cannot_see_whole_or_a_request_has_tightened(magi):
    await taught(magi, "triage")
    asked = ticket("support", 500)
    assert (await magi.client.ask(asked, council="triage")).final.decided_by == "precedent"
    for fields in (
        {"rule": "unanimous"},
        {"on_split": "human"},
        {"leave_out": "any"},
        {"context": f"{asked} " * 100},
        {"conversation_history": [{"role": "user", "content": "It is about my bill"}]},
    ):
        result = await magi.client.ask(asked, council="triage", **fields)
        assert (result.status, len(result.proposed.agent_verdicts)) == ("waiting", 1), fields
    assert (await state_of(magi, "triage"))["state"] != "void"


@pytest.mark.parametrize(("council", "why"), [("vetoed", "a veto"), ("governed", "`approvers`")])
@pytest.mark.slow
async def test_they_never_decide_past_a_veto_or_approvers(magi, council, why):
    found = await taught(magi, council)
    assert (found.fit, why in found.ladder[0]) == (None, True)
    fit = (await taught(magi, "triage")).fit.model_dump(mode="json")
    fit["precedents"] |= found.precedents.fit.model_dump(exclude={"rung", "alone"})
    await magi.http.put(at(council, "policy"), json={"fit": fit})
    assert (await magi.client.ask(ticket("support", 501), council=council)).status == "waiting"


async def test_a_policy_keeps_to_the_precedents_that_it_was_fitted_on(magi):
    await taught(magi, "frozen")
    first = (await magi.http.get(at("frozen"))).json()["precedents"]
    await add(magi, "frozen", *((f"{BILLING} now{n}", "support") for n in range(12)))
    for gone, status in ((first[0], "completed"), (first[1], "waiting")):
        await magi.http.delete(at("frozen", f"precedents/{gone['id']}"))
        result = await magi.client.ask(BILLING, council="frozen")
        assert (result.status, (result.final and result.final.choice) or "billing") == (
            status,
            "billing",
        )
    assert "2 of its 100 have been removed or changed" in result.notice

    async def void():
        return (await state_of(magi, "frozen"))["state"] == "void"

    await eventually(void)


@pytest.mark.slow
async def test_the_seats_are_fitted_on_what_is_left_and_withheld_without_the_index(
    deploy, councils
):
    magi = await deploy(councils=councils, embedding_model="openai:words")
    sat = (await magi.client.ask("Who sits?", council="ladder")).final

    def trial(text, team):
        voted = sat.agent_verdicts[0].model_copy(update={"choice": team})
        ruled = sat.model_copy(update={"choice": team, "agent_verdicts": [voted]})
        return Trial(text, text, team, text=text_of(text)).ruled(ruled)

    teams = ["billing", "support"] * 10
    easy = [trial(f"{BILLING}{mark}", "billing") for mark in "?!"]
    hard = [trial(f"something else {n}", team) for n, team in enumerate(teams)]
    found = await taught(magi, "ladder", easy + hard)
    assert (found.fit.cases, found.fit.confidence, found.fit.covers_seats) == (20, 0.9, True)
    magi.model.script = lambda _: vote(choice="support")

    async def ask(question, council="ladder"):
        result = await magi.client.ask(question, council=council)
        return result.final.decided_by if result.final else result.status, result

    assert [(await ask(q))[0] for q in (BILLING, "Where is it?")] == ["precedent", "council"]
    await magi.stop("recorder")
    how, result = await ask(BILLING)
    assert (how, result.proposed.without_precedents) == ("waiting", True)
    assert "could not be consulted: The recorder is not running. The calibration" in result.notice
    how, result = await ask(BILLING, "triage")
    assert (how, result.final.without_precedents, bool(result.notice)) == ("council", True, True)

    await magi.start("recorder", embedding_model="openai:other")
    assert "now embedded by openai:other" in (await ask(BILLING))[1].notice
    await magi.stop("recorder")
    await magi.start("recorder")
    await magi.bus.recorder.rebuild()
    assert (await ask(BILLING))[0] == "precedent"
