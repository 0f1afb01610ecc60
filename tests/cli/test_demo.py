import json
import time
from datetime import datetime

import httpx2
import pytest

from magi_shared.contract.recording import NOTICE
from testbed.processes import magi_up
from testbed.sockets import socket_to

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("demo")]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    # A deployment's settings, which the demo must leave alone.
    theirs = {
        "MAGI_DATABASE_URL": f"sqlite:///{folder}/theirs.sqlite",
        "MAGI_NATS_URL": "nats://127.0.0.1:1",
    }
    with magi_up(folder, "--demo", env=theirs) as up:
        yield up


@pytest.fixture
def http(demo):
    with httpx2.Client(base_url=f"{demo.url}/api/v1", trust_env=False, timeout=20) as client:
        yield client


def test_it_offers_real_recordings_each_marked_as_a_replay(demo, http):
    listed = http.get("cases").json()["cases"]

    assert http.get("server").json()["demo"] is True
    kinds = {"split" if case["split"] else case["verdict"] for case in listed}
    assert kinds == {"approved", "rejected", "split"}
    for case in listed:
        result = http.get(f"cases/{case['case_id']}").json()
        assert result["notice"].startswith(NOTICE)
        assert "tiny local model" in result["notice"]
        assert result["casper"]["model"].startswith("local:")
    assert http.get("export?format=markdown").text.count(NOTICE) == len(listed)
    assert list(demo.log.parent.iterdir()) == [demo.log]


async def test_it_takes_no_question_and_no_change(demo, http, run):
    case_id = http.get("cases").json()["cases"][0]["case_id"]
    async with socket_to(demo.url) as socket:
        await socket.send("ask", question="Ship it?")
        refusals = [await socket.receive()]
    refusals += [
        http.post("cases", content="Ship it?").json(),
        http.post("keys", json={"owner": "me"}).json(),
        http.delete(f"cases/{case_id}").json(),
    ]

    for refusal in refusals:
        assert refusal["error"]["code"] == "forbidden"
        assert "replay" in refusal["error"]["message"]
    asked = await run("ask", "Ship it?", "--url", demo.url)
    assert (asked.code, "replay" in asked.err) == (4, True)


async def test_a_case_plays_at_its_pace_until_it_is_left_and_resumes(demo, http):
    one, other, *_ = (case["case_id"] for case in http.get("cases").json()["cases"])
    async with socket_to(demo.url) as socket:
        started = time.monotonic()
        await socket.send("subscribe", case_id=one)
        _, *played = await socket.until("thinking")
        first, last = (datetime.fromisoformat(played[end]["ts"]) for end in (0, -1))
        assert time.monotonic() - started >= (last - first).total_seconds() - 0.01

        await socket.send("unsubscribe", case_id=one)
        assert "case_closed" not in [frame["type"] for frame in await socket.until("ack")]
        last = json.loads(http.get(f"cases/{other}/recording").text.splitlines()[-1])
        await socket.send("subscribe", case_id=other, after=last["seq"] - 2)
        _, *rest = await socket.until("case_closed")

    assert {event["case_id"] for event in rest} == {other}
    assert rest[-1]["data"]["notice"].startswith(NOTICE)
