import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from filelock import FileLock, Timeout
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from testbed.processes import MAGI
from testbed.scripted_model import vote
from tests.waiting import eventually


@asynccontextmanager
async def over_http(url, key=None, mode="auto"):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    said = json.loads(result.content[0].text)
    assert result.is_error == (set(said) == {"error"})
    assert result.is_error or said == result.structured_content
    return said


async def rules_with_progress_and_explains(client):
    heard = []

    async def note(progress, total, message):
        heard.append((progress, message))

    asked = {"question": "Merge? [CASPER:reject]", "context": "+ x", "rule": "unanimous"}
    ruling = (await client.call_tool("ask_council", asked, None, note)).structured_content
    assert (ruling["approved"], ruling["verdict"], len(ruling["votes"])) == (False, "rejected", 3)
    await eventually(lambda: "CASPER-3: reject" in dict(heard).values())
    assert len(dict(heard)) == len(heard)

    why = await call(client, "follow_up", case_id=ruling["case_id"], question="Why?")
    assert (why["status"], why["approved"], bool(why["response"])) == ("completed", False, True)
    assert await call(client, "get_case", case_id=ruling["case_id"]) == ruling


async def comes_back_for_a_slow_case(client, model):
    gate = asyncio.Event()
    model.script = lambda _: vote(gate=gate)
    early = await call(client, "ask_council", question="Go?", wait_s=0)
    assert (early["status"], early["approved"]) == ("running", False)
    assert early["case_id"] in early["next"]
    await eventually(lambda: not model.idle.is_set())
    gate.set()
    assert (await call(client, "get_case", case_id=early["case_id"]))["approved"]


async def start_asking(client):
    """The call, and the id of its case once a seat is at work on it."""
    heard = []

    async def note(progress, total, message):
        heard.append(message)

    asking = asyncio.create_task(client.call_tool("ask_council", {"question": "Go?"}, None, note))
    await eventually(lambda: len(heard) > 1)
    return asking, next(told for told in heard if told.startswith("Case")).split()[1]


async def cancels(client, model):
    model.script = lambda _: vote(gate=asyncio.Event())
    asking, case_id = await start_asking(client)
    asking.cancel()
    assert (await call(client, "get_case", case_id=case_id))["status"] == "cancelled"
    await model.idle.wait()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.slow
async def test_over_http(deployment, mode):
    async with over_http(deployment.url, mode=mode) as client:
        await rules_with_progress_and_explains(client)
        await comes_back_for_a_slow_case(client, deployment.model)
        await cancels(client, deployment.model)


@pytest.mark.slow
async def test_on_stdio_with_no_server_it_holds_the_folder_only_while_it_works(
    deployment, tmp_path
):
    def is_free():
        try:
            with FileLock(tmp_path / "store.lock", timeout=0):
                return True
        except Timeout:
            return False

    env = deployment.model.env | {"MAGI_DATA_DIR": str(tmp_path), "MAGI_FSYNC": "false"}
    async with Client(StdioServerParameters(command=MAGI[0], args=["mcp"], env=env)) as client:
        await rules_with_progress_and_explains(client)
        await comes_back_for_a_slow_case(client, deployment.model)
        await cancels(client, deployment.model)
        assert (await call(client, "get_case", case_id="none"))["error"]["code"] == "not_found"
        await eventually(is_free)


async def test_a_wait_for_a_person_is_told_at_once_and_can_be_waited_out(deployment):
    async with over_http(deployment.url) as client:
        held = await call(client, "ask_council", question="Go? [CASPER:reject]", on_split="human")
        assert (held["status"], held["verdict"], held["approved"]) == ("waiting", None, False)
        assert held["waiting"]["url"].endswith(held["case_id"])
        coming_back = asyncio.create_task(call(client, "get_case", case_id=held["case_id"]))
        await deployment.client.rule(held["case_id"], "approve", "Fine.")
        assert (await coming_back)["decided_by"] == "person"


async def test_a_misspelt_argument_is_refused_and_text_is_never_read_as_json(deployment):
    async with over_http(deployment.url) as client:
        refused = await call(client, "ask_council", question="Go?", rul="unanimous")
        assert (refused["error"]["message"], deployment.model.calls) == ("unknown field 'rul'", [])
        await call(client, "ask_council", question="Go?", context="null")
        assert "\nnull\n" in deployment.model.calls[0].prompt
        assert len((await call(client, "list_councils"))["councils"]) > 3


async def test_keys_owners_and_limits_apply(deploy):
    admin = "an-admin-key-of-enough-length"
    magi = await deploy("gateway", bootstrap_key=admin)

    async def key(owner, **more):
        headers, body = {"Authorization": f"Bearer {admin}"}, {"owner": owner} | more
        return (await magi.http.post("/api/v1/keys", json=body, headers=headers)).json()["key"]

    async def code(client, tool, **arguments):
        return (await call(client, tool, **arguments))["error"]["code"]

    assert (await magi.http.post("/mcp", json={})).status_code == 401
    foreign = {"Origin": "http://other.test", "Authorization": f"Bearer {admin}"}
    assert (await magi.http.post("/mcp", json={}, headers=foreign)).status_code == 403
    async with over_http(magi.url, await key("ann", rate_per_minute=1)) as ann:
        case_id = (await call(ann, "ask_council", question="Go?", wait_s=0))["case_id"]
        assert await code(ann, "ask_council", question="Again?") == "rate_limited"
        async with over_http(magi.url, await key("bob", scopes=["approve"])) as bob:
            assert await code(bob, "get_case", case_id=case_id) == "not_found"
            assert await code(bob, "cancel_case", case_id=case_id) == "not_found"
            assert await code(bob, "ask_council", question="Go?") == "forbidden"
        assert (await call(ann, "cancel_case", case_id=case_id))["status"] == "cancelled"


async def test_a_gateway_that_stops_hands_back_the_id_and_cancels_nothing(deployment):
    gate = asyncio.Event()
    deployment.model.script = lambda _: vote(gate=gate)
    await deployment.start("gateway-2")
    async with over_http(deployment.urls["gateway-2"]) as client:
        asking, case_id = await start_asking(client)
        await deployment.stop("gateway-2")
        assert f"get_case with {case_id}" in (await asking).content[0].text
    gate.set()
    assert (await deployment.client.wait(case_id)).approved
