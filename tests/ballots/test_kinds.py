"""Choices and rubrics, through every service."""

import json
import re

import pytest

from magi import MagiError
from testbed.scripted_model import Reply, default, vote
from tests.cli.gates.test_mcp import call, over_http

pytestmark = pytest.mark.xdist_group("ballots")

SEVERITIES = ["P1", "P2", "P3", "P4"]
FLAGS = [f"-o{name}" for name in SEVERITIES]
ALL_DIFFER = "How severe? [MELCHIOR:P2] [BALTHASAR:P1] [CASPER:P3]"
TWO_AGREE = "How severe? [MELCHIOR:P2] [BALTHASAR:P2] [CASPER:P3]"


async def test_seats_that_choose_differently_approve_nothing(magi):
    held = await magi.client.ask(ALL_DIFFER, options=SEVERITIES)
    assert (held.status, held.final.verdict, held.final.choice) == ("completed", "held", None)
    chosen = await magi.client.ask(TWO_AGREE, options=SEVERITIES)
    assert (chosen.final.choice, chosen.final.choice_count) == ("P2", {"P2": 2, "P3": 1})
    assert (chosen.approved, chosen.casper.verdict, chosen.casper.choice) == (False, "choose", "P3")
    assert chosen.final.council.sha256 == held.final.council.sha256
    assert (await magi.client.ask(ALL_DIFFER, council="triage")).final.choice == "P2"


async def test_each_seat_has_its_own_order_unless_the_options_have_one(magi):
    async def orders(**fields):
        magi.model.calls.clear()
        await magi.client.ask("Which?", **fields)
        listed = [re.findall(r"^- '(P\d)'", seen.system, re.M) for seen in magi.model.calls]
        assert listed == [seen.schema["properties"]["choice"]["enum"] for seen in magi.model.calls]
        return sorted(listed)

    shuffled = await orders(options=SEVERITIES)
    assert len({order[0] for order in shuffled}) == 3
    assert shuffled == await orders(options=SEVERITIES)
    assert await orders(council="triage") == [SEVERITIES] * 3
    assert "'P1': Customers cannot pay" in magi.model.calls[0].system


@pytest.mark.parametrize(
    ("council", "bad", "said"),
    [
        ("triage", vote(choice="P0"), "'P0', which is not one of the options"),
        ("triage", vote("approve"), "'choice'"),
        ("essay", vote(scores={"clarity": 11, "accuracy": 3}), "needs a score from 0 to 10"),
        ("essay", vote(scores={"clarity": 5}), "'accuracy' needs a score"),
    ],
)
async def test_an_invalid_ballot_is_repaired_once_and_then_abstains(magi, council, bad, said):
    magi.model.script = lambda seen: (
        default(seen) if seen.step and seen.persona == "CASPER" else bad
    )
    result = await magi.client.ask("Well?", council=council)
    melchior, _, casper = result.final.agent_verdicts
    assert (result.status, melchior.error.code, casper.error) == ("failed", "invalid_output", None)
    assert said in melchior.error.message
    assert said in magi.model.calls[-1].prompt


async def test_a_rubric_is_scored_and_a_veto_must_reach_the_mark(magi, run, tmp_path):
    result = await magi.client.ask("Grade it [MELCHIOR:5] [BALTHASAR:1]", council="essay")
    assert (result.approved, result.final.scores) == (True, {"clarity": 4, "accuracy": 4})
    assert result.final.agent_verdicts[1].scores["accuracy"].reason == "It earns 1."
    assert not (await magi.client.ask("Grade it [CASPER:3]", council="essay")).approved

    (tmp_path / "rubric.yaml").write_text("Rubric: [clear, kind]\npass_mark: 0.75\n")
    passed = await run("ask", "Grade it", "--rubric=rubric.yaml")
    assert (passed.code, "a score of 0.75 against a mark of 0.75" in passed.out) == (0, True)
    assert (await run("ask", "Grade it", "--rubric=rubric.yaml", "--pass-mark=0.8")).code == 1


async def test_a_split_choice_is_debated(magi):
    def persuaded(seen):
        return vote(choice="P2") if "Another seat chose P2" in seen.prompt else default(seen)

    magi.model.script = persuaded
    final = (await magi.client.ask(TWO_AGREE, options=SEVERITIES, on_split="debate")).final
    assert (final.choice_count, final.rounds, final.changed) == ({"P2": 3}, 2, ["CASPER-3"])


async def test_a_person_picks_and_that_is_a_label(magi, run):
    asked = await run("choose", TWO_AGREE, *FLAGS, "--on-split=human", "--case-id=pick")
    assert (asked.code, asked.out, "cases wait pick --choice" in asked.err) == (3, "", True)
    assert "The options: P1, P2, P3, P4" in (await run("approvals")).out
    for wrong in ("approve", "P9"):
        with pytest.raises(MagiError, match="Choose from P1, P2, P3, P4"):
            await magi.client.rule("pick", wrong, "Why not")

    assert (await run("rule", "pick", "p1", "--reason=Payments are down")).code == 0
    result = await magi.client.wait("pick")
    assert (result.final.choice, result.final.council_choice, result.approved) == (
        "P1",
        "P2",
        False,
    )
    label = (await magi.http.get("/api/v1/cases/pick/label")).json()
    assert (label["choice"], label["right"], label["source"]) == ("P1", False, "ruling")
    waited = await run("cases", "wait", "pick", "--choice")
    assert (waited.code, waited.out) == (0, "P1\n")
    assert (await run("cases", "wait", "pick")).code == 4


async def test_a_person_cannot_answer_yes_or_no_with_anything_else(magi):
    waiting = await magi.client.ask("Ship it? [CASPER:reject]", on_split="human")
    with pytest.raises(MagiError, match="Choose from approve, reject"):
        await magi.client.rule(waiting.case_id, "maybe", "Unsure")
    assert (await magi.client.rule(waiting.case_id, "Approved", "Fine")).approved


async def test_a_wrong_choice_is_labelled_with_the_right_one(magi, run):
    case_id = (await magi.client.ask(TWO_AGREE, council="triage")).case_id
    assert "Say what its `choice` should" in (await run("label", case_id, "wrong")).err
    assert "says P2: the council was right" in (await run("label", case_id, "right")).out
    assert "says P4: the council was wrong" in (await run("label", case_id, "--choice=p4")).out
    found = json.loads((await run("eval", "--council=triage", "--all-labels", "--json")).out)
    assert (found["distance"]["mean"], found["confusion"][0]["truth"]) == (2, "P4")


async def test_choose_prints_the_option_and_ask_passes_on_none(magi, run):
    chosen, held = await run("choose", TWO_AGREE, *FLAGS), await run("choose", ALL_DIFFER, *FLAGS)
    assert (chosen.code, chosen.out, held.code, held.out) == (0, "P2\n", 3, "")
    assert "CASPER-3 chose P3" in chosen.err
    magi.model.calls.clear()
    for words, said in [
        (("ask", "--council=triage"), "Use `magi choose`"),
        (("ask", "--council=triage", "--mode=auto"), "Use `magi choose`"),
        (("choose",), "two or more options"),
        (("choose", "--council=essay", *FLAGS), "its own rubric"),
    ]:
        refused = await run(*words, "How severe?")
        assert (refused.code, said in refused.err) == (2, True), refused.err
    assert not magi.model.calls
    magi.model.script = lambda _: Reply(status=401)
    failed = await run("choose", "How severe?", "--council=triage")
    assert (failed.code, failed.out) == (4, "")


async def test_an_agent_asks_for_either_over_mcp(magi):
    async with over_http(magi.url) as client:
        chosen = await call(client, "ask_council", question=TWO_AGREE, options=SEVERITIES)
        rubric = {"rubric": ["clear"], "pass_mark": 0.5, "context": {"essay": "…"}}
        scored = await call(client, "ask_council", question="Grade it", **rubric)
    assert (chosen["choice"], chosen["approved"]) == ("P2", False)
    assert (scored["scores"], scored["score"], scored["approved"]) == ({"clear": 4}, 0.75, True)


async def test_history_lists_a_choice(magi, run):
    case_id = (await magi.client.ask(TWO_AGREE, council="triage")).case_id
    listed = await run("cases", "list", "--verdict=chosen", "--council=Triage", "--limit=1")
    assert case_id in listed.out
    assert "chose P2, split" in listed.out


async def test_a_stricter_request_does_not_get_the_median_that_its_id_already_has(magi):
    asked = {"question": ALL_DIFFER, "council": "triage", "case_id": "by-median"}
    assert await magi.client.ask(**asked) == await magi.client.ask(**asked)
    with pytest.raises(MagiError, match="different request"):
        await magi.client.ask(**asked, rule="majority")
