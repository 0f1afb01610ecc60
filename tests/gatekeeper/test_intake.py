import asyncio
import json

import pytest

from magi_shared.bus.streams import ASK
from tests.waiting import eventually


@pytest.fixture
async def publish(magi):
    """Does what `nats pub magi.ask` does, and gives the result seen on the live tap."""
    tap = await magi.bus.nats.subscribe("magi.live.*.closed")

    async def publish(body, headers=None):
        await magi.bus.nats.publish("magi.ask", body, headers=headers)
        return json.loads((await tap.next_msg(20)).data)["data"]

    yield publish
    await tap.unsubscribe()


async def decide(magi, body):
    return json.loads((await magi.bus.nats.request("magi.decide", body, timeout=20)).data)


@pytest.mark.parametrize(
    ("body", "question"),
    [
        (b"Ship it?", "Ship it?"),
        (b"42", "42"),
        (b"null", "null"),
        (b"[URGENT] Ship it?\n", "[URGENT] Ship it?"),
        ("金曜日にデプロイしますか".encode(), "金曜日にデプロイしますか"),
        (b'{"question": "Ship it?", "rule": "Unanimous"}', "Ship it?"),
        (b'\xef\xbb\xbf {"question": "Ship it?"}', "Ship it?"),
    ],
)
async def test_a_headerless_body_is_ruled_on(magi, publish, body, question):
    result = await publish(body)
    assert (result["question"], result["final"]["verdict"]) == (question, "approved")
    assert [call.prompt for call in magi.model.calls] == [question] * 3


BAD = [
    (b"", "invalid_request", "empty"),
    (b" \n", "invalid_request", "empty"),
    (b"caf\xe9", "invalid_request", "UTF-8"),
    pytest.param(b"x" * 600_000, "too_large", "512 KiB", id="large"),
    pytest.param(b"\x01" * 200_000, "too_large", "512 KiB", id="large once escaped"),
    (b'{"question": "Go?", "rul": "unanimous"}', "invalid_request", "'rul'"),
    (b'{"question": "Go?", "rule": "unanimus"}', "invalid_request", "'rule'"),
    (b'{"question": "Go?", "rule": "unanimous"', "invalid_request", "JSON"),
    (b'{"question": "Go?", "case_id": "a.b"}', "invalid_request", "'a.b'"),
    (b'{"question": "Go?", "case_id": ["a"]}', "invalid_request", "'case_id'"),
    (b'{"question": "Go?", "owner": "alice"}', "invalid_request", "'owner'"),
]


@pytest.mark.parametrize(("body", "code", "names"), BAD)
async def test_a_bad_ask_fails_visibly_and_blocks_nothing(magi, publish, body, code, names):
    result = await publish(body)
    assert (result["status"], result["final"], result["error"]["code"]) == ("failed", None, code)
    assert names in result["error"]["message"]
    assert not magi.model.calls

    async def drained():
        return (await magi.bus.js.stream_info(ASK)).state.messages == 0

    await eventually(drained)


@pytest.mark.parametrize(("body", "code", "names"), BAD)
async def test_a_bad_request_to_decide_is_answered_with_the_error(magi, body, code, names):
    error = (await decide(magi, body))["error"]
    assert error["code"] == code
    assert names in error["message"]


async def test_decide_answers_with_the_result_and_repeats_it(magi):
    body = b'{"question": "Go? [CASPER:reject]", "rule": "unanimous", "case_id": "decided"}'
    result = await decide(magi, body)
    assert result["final"]["verdict"] == "rejected"
    assert await decide(magi, body) == result
    assert len(magi.model.calls) == 3


async def test_the_correlation_id_is_the_case_id_and_headers_cannot_name_an_owner(magi, publish):
    result = await publish(b"Ship it?", {"correlation_id": "build-7", "owner": "alice"})
    assert result["case_id"] == "build-7"
    assert (await magi.bus.cases.opened("build-7")).owner == "nats"


async def test_a_refusal_keeps_its_id_if_that_is_free(publish):
    assert (await publish(b'{"case_id": "typo", "questoin": "Go?"}'))["case_id"] == "typo"


async def test_a_conflicting_id_fails_under_a_fresh_one(magi, publish):
    first = await publish(b"Ship it?", {"correlation_id": "taken"})
    second = await publish(b"Drop the database?", {"correlation_id": "taken"})

    assert second["case_id"] != "taken"
    assert second["error"]["code"] == "conflict"
    assert "taken" in second["error"]["message"]
    assert (await magi.client.result("taken")).question == first["question"]


async def test_an_ask_waits_for_a_gatekeeper_that_is_down(deploy):
    magi = await deploy("persona", "judge", "gateway")
    tap = await magi.bus.nats.subscribe("magi.live.*.final")
    await magi.bus.js.publish("magi.ask", b"Ship it?")
    await magi.start("gatekeeper")
    final = await tap.next_msg(20)
    assert json.loads(final.data)["data"]["verdict"] == "approved"
    assert int(final.headers["Nats-Sequence"]) > 0


async def test_a_reply_address_cannot_forge_an_event(magi):
    await magi.bus.nats.publish("magi.decide", b"", reply="magi.case.forged.closed")
    await asyncio.gather(decide(magi, b""), decide(magi, b"Ship it?"))
    assert await magi.bus.cases.closed_at("forged") is None
