"""A case that nobody watches has the same events, with its words in one piece."""

from collections import Counter

import pytest

from magi_shared.bus import subjects
from testbed.scripted_model import vote

ANALYSIS = "It can be undone, and it has been rehearsed. " * 5


async def events_of(magi, **fields):
    magi.model.script = lambda _: vote(analysis=ANALYSIS, seconds=0.3, deltas=20)
    return [event async for event in magi.client.stream("Shall we?", **fields)]


async def test_each_seat_s_words_are_stored_once_and_whole(magi):
    watched, unwatched = await events_of(magi), await events_of(magi, stream=False)

    said = [event for event in unwatched if event.type == "thinking"]
    assert [event.content for event in said] == [ANALYSIS] * 3
    assert sum(event.type == "thinking" for event in watched) > 3
    assert Counter(e.type for e in unwatched if e.type != "thinking") == Counter(
        e.type for e in watched if e.type != "thinking"
    )
    assert unwatched[-1].result.request_sha256 == watched[-1].result.request_sha256


@pytest.mark.parametrize(("query", "field"), [("&stream=false", {}), ("", {"stream": False})])
async def test_an_earlier_release_can_still_work_on_it(magi, query, field):
    asked = await magi.http.post(
        f"/api/v1/cases?wait=true{query}", json={"question": "Go?"} | field
    )
    case_id = asked.json()["case_id"]

    claim = await magi.bus.cases.last_claim(case_id)
    assert (claim.unwatched, claim.needs) == (True, frozenset())
    for subject in (subjects.state(case_id, "claim"), subjects.case(case_id, "opened")):
        assert b'"stream"' not in (await magi.bus.log.last(subject)).data


@pytest.mark.slow
async def test_stream_must_be_true_or_false(magi):
    refused = await magi.http.post("/api/v1/cases", json={"question": "Go?", "stream": "no"})
    assert "stream" in refused.json()["error"]["message"]
