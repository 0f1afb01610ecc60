"""Recording a chat, and playing it to the real client."""

import json

import pytest

from magi._runtime.stack import demo_stack
from magi_gateway.demo.playlist import Playlist, Speed
from magi_shared.contract.recording import NOTICE, read_recording
from magi_shared.settings import Settings
from tests.chat.errands import HERE
from tests.chat.sdk import Chat

pytestmark = pytest.mark.xdist_group("chat")


async def recorded(magi, chat, **params):
    response = await magi.http.get(f"/api/v1/cases/{chat.case_id}/recording", params=params)
    return response.raise_for_status().text


async def run(chat, question):
    await chat.say(question)
    if chat.states:
        await chat.answer_all("locate" in question)
    chat.assert_at_ease()
    return chat


def unmarked(message):
    assert message["metadata"]["magi"].pop("replay") is True
    [result] = [part["data"] for part in message["parts"] if part["type"] == "data-result"]
    assert result["notice"] == NOTICE
    result["notice"] = None
    return message


@pytest.mark.slow
@pytest.mark.parametrize("client", ["v7-sse"])
async def test_a_recording_replays_into_the_same_messages(open_chat, sdks, magi):
    bodies = {"Ship it?": {}, "pay locate": {"agent": "concierge"}, "pay": {"agent": "concierge"}}
    live = {asked: await run(await open_chat(body=body), asked) for asked, body in bodies.items()}
    recordings = [read_recording(await recorded(magi, chat), "it") for chat in live.values()]
    magi.model.calls.clear()

    playlist = Playlist(recordings, Speed(float("inf")))
    async with demo_stack(Settings(port=0), playlist) as replay:
        url = replay.server.url
        for asked, original in live.items():
            again = await run(await open_chat(url=url), asked)
            assert unmarked(again.messages[1]) == original.messages[1]
            assert (again.requests, again.ran) == (original.requests, original.ran)

        older = Chat(await sdks("v6"))
        await older.call("open", {"url": url, "outputs": {"get_location": HERE}})
        await run(older, "pay locate")
        await older.call("close")
        assert older.said == live["pay locate"].said

        contrary = await open_chat(url=url)
        await contrary.say("pay")
        await contrary.answer_all(True)
        assert "in the recording process_payment was denied" in contrary.error
        await contrary.say("Something else?")
        assert "Ask one of its questions" in contrary.error
    assert not magi.model.calls


@pytest.mark.parametrize("client", ["v6-websocket", "v7-sse"])
async def test_a_capture_has_what_the_client_sent_and_every_chunk_that_it_got(open_chat, magi):
    secret = {"Authorization": "Bearer not-for-the-file"}
    chat = await open_chat(body={"agent": "concierge", "capture": True}, headers=secret)
    bill = {"type": "file", "mediaType": "text/plain", "url": "data:,Bill"}
    await chat.say("Do pay", files=[bill])
    assert (await magi.http.get(f"/api/v1/cases/{chat.case_id}/recording")).status_code == 409
    await chat.answer_all(True)
    plain, whole = await recorded(magi, chat), await recorded(magi, chat, chunks=True)
    traffic = [json.loads(line) for line in whole[len(plain) :].splitlines()]

    assert [line["data"] for line in traffic if line["type"] == "chat_sent"] == chat.chunks
    asked, answered = (line["data"]["messages"] for line in traffic if "received" in line["type"])
    assert [part.get("url") or part["text"] for part in asked[0]["parts"]] == ["data:", "Do pay"]
    assert "approval-responded" in [part.get("state") for part in answered[0]["parts"]]
    assert "not-for-the-file" not in whole
    assert read_recording(whole, "it") == read_recording(plain, "it")
