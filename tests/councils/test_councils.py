import asyncio
from pathlib import Path

import pytest

from magi import MagiError
from testbed.deployment import deployed
from testbed.scripted_model import Reply, default, vote

pytestmark = pytest.mark.xdist_group("councils")

SPLIT = "Ship it? [CASPER:reject]"


@pytest.fixture(scope="module")
async def running():
    councils = Path(__file__).parent / "councils"
    services = ("gatekeeper", "persona", "judge", "gateway")
    async with deployed(*services, councils=councils, models="openai:gpt-5") as magi:
        yield magi


@pytest.fixture
def magi(running):
    running.model.script = default
    running.model.calls.clear()
    return running


async def test_a_named_council_has_its_own_seats_models_and_instructions(magi):
    result = await magi.client.ask("Ship it? [BALTHASAR:reject]", council="Board")
    votes = result.final.agent_verdicts
    assert [vote.agent_name for vote in votes] == [
        "MELCHIOR-1",
        "MELCHIOR-2",
        "CHAIR",
        "BALTHASAR-4",
    ]
    assert (result.approved, result.melchior, votes[1].model) == (True, None, "openai:gpt-5")
    assert all("Mind the shareholders." in seen.system for seen in magi.model.calls)


async def test_the_hash_follows_prompts_models_and_rule_and_not_the_case(magi):
    async def hashed(question="Ship it?", **fields):
        return (await magi.client.ask(question, **fields)).final.council.sha256

    same = {await hashed(), await hashed(SPLIT, context="A diff")}
    debated = {await hashed(q, on_split="debate", context=q) for q in ("Ship it?", SPLIT)}
    changed = {
        await hashed(rule="unanimous"),
        await hashed(agent_configs={"casper": {"role": "a poet"}}),
        await hashed(agent_configs={"casper": {"model_id": "openai:gpt-5"}}),
    }
    assert (len(same), len(debated), len(same | debated | changed)) == (1, 1, 5)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"council": "tool-guard", "rule": "majority"}, "not loosen"),
        ({"council": "code-review", "on_split": "debate"}, "not loosen"),
        ({"council": "board", "agent_configs": {"casper": {"role": "a yes-man"}}}, "its seats"),
        ({"council": "bored"}, "Choose from .*board"),
    ],
)
async def test_a_request_cannot_loosen_a_council(magi, fields, said):
    with pytest.raises(MagiError, match=said):
        await magi.client.ask("Ship it?", **fields)


async def test_a_debate_shows_reasons_without_names_and_keeps_who_changed(magi):
    def script(seen):
        first = "Another seat" not in seen.prompt
        verdict = "reject" if first and seen.persona == "CASPER" else "approve"
        return vote(verdict, rationale=f"I, {seen.persona}, {verdict} it.")

    magi.model.script = script
    result = await magi.client.ask("Ship it?", on_split="debate", rule="unanimous")
    final = result.final
    assert (final.verdict, final.rounds, final.changed) == ("approved", 2, ["CASPER-3"])
    assert [vote.verdict for vote in final.first_votes] == ["approve", "approve", "reject"]
    first, second = magi.model.calls[:3], magi.model.calls[3:]
    assert all("I, " not in seen.prompt for seen in first)
    assert all("I, [a seat], reject it." in seen.prompt for seen in second)
    assert result.usage.input_tokens == sum(seen.input_tokens for seen in first + second)


async def test_a_debate_is_bounded_and_is_not_held_without_a_split(magi):
    assert (await magi.client.ask("Ship it?", on_split="debate")).final.rounds == 1
    assert (await magi.client.ask(SPLIT, on_split="debate")).final.vote_count.reject == 1
    assert len(magi.model.calls) == 3 + 6


async def test_a_split_waits_for_a_person_whose_ruling_closes_it_once(magi):
    request = {"question": SPLIT, "on_split": "human", "case_id": "split"}
    waits = (await magi.http.post("/api/v1/cases?wait=true", json=request)).json()
    assert (waits["status"], waits["final"], waits["waiting"]["reason"]) == (
        "waiting",
        None,
        "split",
    )
    reply = await magi.bus.nats.request(
        "magi.decide", b'{"question": "No? [CASPER:reject]", "on_split": "human"}', 20
    )
    assert b'"status":"waiting"' in reply.data
    [pending] = (await magi.http.get("/api/v1/approvals?case_id=split")).json()["approvals"]
    assert "Dissent from CASPER-3" in pending["summary"]

    rulings = [magi.client.rule("split", "reject", f"Reason {n}") for n in range(3)]
    ends = await asyncio.gather(*rulings, return_exceptions=True)
    [ruled] = [end for end in ends if not isinstance(end, MagiError)]
    events = [event async for event in magi.client.events("split")]
    assert [event.type for event in events[-4:]] == ["waiting", "resumed", "final", "case_closed"]
    final = events[-1].result.final
    assert final == ruled.final
    assert (final.verdict, final.council_verdict) == ("rejected", "approved")
    assert (final.decided_by, final.by) == ("person", "local")


async def test_a_person_is_not_asked_when_every_seat_failed(magi):
    magi.model.script = lambda _: Reply(status=401)
    result = await magi.client.ask("Ship it?", on_split="human")
    assert (result.status, result.error.code) == ("failed", "bad_key")


async def test_early_closes_without_a_seat_that_cannot_matter(magi):
    never = asyncio.Event()
    magi.model.script = lambda seen: vote(gate=never if seen.persona == "CASPER" else None)
    result = await magi.client.ask("Ship it?", early=True)
    assert (result.approved, result.casper, result.final.not_cast) == (True, None, ["CASPER-3"])
    assert not result.final.degraded
    never.set()
