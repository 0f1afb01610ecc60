"""The shipped NATS configuration, on a real server."""

import asyncio
import json
import re
from contextlib import ExitStack

import httpx2
import nats
import pytest

from magi_shared.bus import subjects
from magi_shared.bus.streams import CASES
from magi_shared.contract.request import Request
from testbed.deployment import deployed
from tests.deploy.nats_server import shipped_nats
from tests.deploy.rehearsal import Rehearsal, rehearse
from tests.deploy.tools import ROOT
from tests.waiting import eventually


@pytest.fixture(scope="module")
async def server(tmp_path_factory, secrets):
    async with rehearse(tmp_path_factory.mktemp("nats"), [shipped_nats(secrets)]) as running:
        yield running


@pytest.fixture(scope="module")
async def inside(server, secrets):
    url = f"nats://{server.address('nats', 4222)}"
    async with deployed(
        nats_url=url, nats_user="magi", nats_password=secrets["NATS_PASSWORD"]
    ) as magi:
        yield magi


@pytest.fixture
def complaints():
    return []


@pytest.fixture
async def outsider(inside, secrets, complaints):
    async def note(error):
        complaints.append(str(error))

    login = {"user": "public", "password": secrets["NATS_PUBLIC_PASSWORD"], "error_cb": note}
    async with await nats.connect(inside.nats_url, **login) as connection:
        yield connection


def request(case_id):
    return json.dumps({"question": "Ship it?", "case_id": case_id}).encode()


async def test_an_outsider_publishes_and_hears_the_ruling(outsider):
    finals = await outsider.subscribe("magi.live.published.final")
    await outsider.publish("magi.ask", request("published"))
    assert json.loads((await finals.next_msg(30)).data)["data"]["verdict"] == "approved"


async def test_an_outsider_is_acknowledged(outsider):
    assert (await outsider.jetstream().publish("magi.ask", request("acknowledged"))).stream == "ASK"


async def test_an_outsider_requests_a_ruling(outsider):
    answer = await outsider.request("magi.decide", request("requested"), timeout=30)
    assert json.loads(answer.data)["final"]["verdict"] == "approved"


def test_the_way_back_to_an_outsider_outlasts_the_longest_deadline():
    accounts = (ROOT / "deploy/nats/accounts.conf").read_text()
    hours = int(re.search(r'magi.decide, response_threshold: "(\d+)h"', accounts)[1])
    assert hours * 3600 > Request.model_json_schema()["properties"]["deadline_s"]["maximum"]


@pytest.mark.parametrize(
    "subject",
    [
        subjects.case("forged", "closed"),
        subjects.state("forged", "outcome"),
        subjects.live("forged", "final"),
        f"$JS.API.STREAM.MSG.GET.{CASES}",
        "$KV.keys.forged",
    ],
)
async def test_an_outsider_may_publish_nowhere_else(outsider, complaints, subject):
    await outsider.publish(subject, b"{}")
    await eventually(lambda: complaints)
    assert "permissions violation for publish" in complaints[0]


@pytest.mark.parametrize("subject", [">", subjects.CASE_EVENTS, subjects.RECORDS, subjects.ASK])
async def test_an_outsider_may_listen_nowhere_else(outsider, complaints, subject):
    await outsider.subscribe(subject)
    await eventually(lambda: complaints)
    assert "permissions violation for subscription" in complaints[0]


async def test_an_outsider_does_not_hear_the_services_read_the_log(inside, outsider):
    inboxes = await outsider.subscribe("_INBOX.>")
    closed = await outsider.subscribe("magi.live.overheard.closed")
    await outsider.flush()
    await inside.client.ask("Ship it?", case_id="overheard")
    await closed.next_msg(30)
    assert inboxes.pending_msgs == 0


@pytest.mark.parametrize("door", ["ask", "decide"])
async def test_a_reply_subject_does_not_write_to_the_log(inside, outsider, door):
    forged = subjects.case(f"forged-by-{door}", "closed")
    await outsider.publish(f"magi.{door}", request(f"bait-{door}"), reply=forged)
    # By the time that a second case has closed, the first has long been answered.
    for case_id in (f"bait-{door}", f"after-{door}"):
        answer = await outsider.request("magi.decide", request(case_id), timeout=30)
        assert json.loads(answer.data)["status"] == "completed"
    assert await inside.bus.log.last(forged) is None


async def test_nobody_connects_without_a_password(inside):
    reader, writer = await asyncio.open_connection("127.0.0.1", httpx2.URL(inside.nats_url).port)
    writer.write(b'CONNECT {"user": "public"}\r\nPING\r\n')
    assert b"Authorization Violation" in await reader.read()
    writer.close()


async def test_a_password_may_look_like_a_number(tmp_path, secrets):
    password = "5e7b0000000000000000"
    async with rehearse(tmp_path, [shipped_nats(secrets | {"NATS_PASSWORD": password})]) as running:
        url = f"nats://{running.address('nats', 4222)}"
        async with await nats.connect(url, user="magi", password=password) as connection:
            assert (await connection.jetstream().account_info()).streams == 0


@pytest.mark.parametrize("name", ["NATS_PASSWORD", "NATS_PUBLIC_PASSWORD"])
@pytest.mark.parametrize("password", ["", "too-short", "it's-long-but-has-a-quote"])
def test_the_server_does_not_start_with_an_unfit_password(tmp_path, secrets, name, password):
    container = shipped_nats(secrets | {name: password})
    rehearsal = Rehearsal(tmp_path, [container], {})
    with ExitStack() as stack:
        rehearsal.start(container, stack)
        assert rehearsal.processes["nats"].wait(30) == 1
    assert rehearsal.log("nats") == (
        f"{name} must be 16 or more letters, digits or ._~- characters. deploy/secrets makes one\n"
    )
