import asyncio
import socket as sockets

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed

from magi import Client
from testbed.scripted_model import vote
from testbed.sockets import socket_to
from tests.waiting import eventually

ADMIN = "bootstrap-secret-for-the-tests"
CASES = "/api/v1/cases"


def holding(key):
    return {"Authorization": f"Bearer {key}"}


async def new_key(magi, owner, *scopes, **limits):
    wanted = {"owner": owner, "scopes": scopes or ["ask"], **limits}
    return (await magi.http.post("/api/v1/keys", json=wanted, headers=holding(ADMIN))).json()


async def ask(magi, key, **fields):
    request = {"question": "Ship it?", **fields}
    return await magi.http.post(f"{CASES}?wait=true", json=request, headers=holding(key["key"]))


async def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        await socket.until("never")
    return closed.value.rcvd.code


async def test_with_keys_only_the_probes_are_open_and_no_secret_is_stored(deploy):
    magi = await deploy("gateway", bootstrap_key=ADMIN)
    key = await new_key(magi, "ci")
    for headers in ({}, holding("wrong"), holding(key["id"])):
        for path in (f"{CASES}/x", "/api/v1/models", "/api/v1/agents", "/api/v1/keys"):
            assert (await magi.http.get(path, headers=headers)).status_code == 401
    assert (await magi.http.get("/readyz")).status_code == 200
    assert (await magi.http.get("/api/v1/keys", headers=holding(key["key"]))).status_code == 403
    stored = await (await magi.bus.js.key_value("keys")).get(key["id"])
    assert key["key"].encode() not in stored.value


@pytest.mark.parametrize("first", [{"type": "auth", "key": "no"}, {"type": "ask", "question": "?"}])
async def test_a_socket_without_a_good_key_is_closed(deploy, first):
    magi = await deploy("gateway", bootstrap_key=ADMIN)
    async with socket_to(magi.url) as socket:
        await socket.send(**first)
        assert await close_code(socket) == 1008
    assert await magi.bus.log.head() == 0


async def test_scopes_decide_what_a_key_reaches(deploy):
    magi = await deploy(bootstrap_key=ADMIN)
    case_id = (await ask(magi, await new_key(magi, "alpha"))).json()["case_id"]

    async def reach(owner, scope):
        headers = holding((await new_key(magi, owner, scope))["key"])
        attempts = [
            ("GET", f"{CASES}/{case_id}"),
            ("GET", f"{CASES}/{case_id}/events"),
            ("GET", f"/api/v1/conversations/{case_id}?owner=alpha"),
            ("POST", f"{CASES}/{case_id}/cancel"),
            ("POST", CASES),
        ]
        return [
            (await magi.http.request(*attempt, content="Go?", headers=headers)).status_code
            for attempt in attempts
        ]

    assert await reach("alpha", "ask") == [200, 200, 200, 409, 202]
    assert await reach("beta", "ask") == [404, 404, 404, 404, 202]
    assert await reach("beta", "approve") == [404, 404, 404, 404, 403]
    assert await reach("beta", "Read all") == [200, 200, 200, 403, 403]
    assert await reach("beta", "admin") == [200, 200, 200, 409, 202]


async def test_owners_share_neither_streams_nor_ids_nor_conversations(deploy):
    magi = await deploy(bootstrap_key=ADMIN)
    alpha, beta = await new_key(magi, "alpha"), await new_key(magi, "beta")
    await ask(magi, alpha, question="A secret.", case_id="first", conversation_id="talk")
    async with socket_to(magi.url) as socket:
        await socket.send("auth", key=beta["key"])
        await socket.send("subscribe", case_id="*", after=0)
        await ask(magi, alpha)
        await ask(magi, beta, case_id="own", conversation_id="talk")
        frames = await socket.until("case_closed")

    assert {frame["case_id"] for frame in frames if "seq" in frame} == {"own"}
    assert magi.model.calls[-1].messages == [("user", "Ship it?")]
    same = await ask(magi, beta, question="A secret.", case_id="first", conversation_id="talk")
    assert same.status_code == 409


async def test_revoking_ends_open_sockets_on_every_gateway_and_outlasts_a_restart(deploy):
    magi = await deploy("gateway", "gateway-2", bootstrap_key=ADMIN)
    [key] = (await magi.http.get("/api/v1/keys", headers=holding(ADMIN))).json()["keys"]
    async with socket_to(magi.urls["gateway-2"], additional_headers=holding(ADMIN)) as socket:
        await socket.send("subscribe", case_id="*")
        await socket.until("ack")
        await magi.http.delete(f"/api/v1/keys/{key['id']}", headers=holding(ADMIN))
        assert await close_code(socket) == 1008
    await magi.stop("gateway")
    await magi.start("gateway")
    for headers in (holding(ADMIN), {}):
        assert (await magi.http.get("/api/v1/keys", headers=headers)).status_code == 401


async def test_the_first_key_shuts_out_those_who_had_none(deploy):
    magi = await deploy("gateway")
    async with socket_to(magi.url) as socket:
        await socket.send("subscribe", case_id="*")
        await socket.until("ack")
        await new_key(magi, "ci")
        assert await close_code(socket) == 1008


async def test_a_key_is_held_to_its_rate_and_can_still_fetch_what_it_asked(deploy):
    magi = await deploy(bootstrap_key=ADMIN)
    key, other = await new_key(magi, "ci", rate_per_minute=1), await new_key(magi, "ci")
    assert (await ask(magi, key, case_id="paid")).status_code == 200
    refused = await ask(magi, key)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    assert (await ask(magi, key, case_id="paid")).status_code == 200
    assert (await ask(magi, other)).status_code == 200


async def test_a_key_is_held_to_its_daily_spend_even_if_it_deletes_its_cases(deploy):
    magi = await deploy(bootstrap_key=ADMIN)
    key = await new_key(magi, "ci", daily_usd=0.001)
    result = (await ask(magi, key)).json()
    await magi.http.delete(f"{CASES}/{result['case_id']}", headers=holding(key["key"]))

    assert await magi.bus.spending.today(key["id"]) == pytest.approx(result["usage"]["cost_usd"])
    refused = await ask(magi, key)
    assert (refused.status_code, "$0.001" in refused.text) == (429, True)


async def test_streams_are_limited(deploy):
    magi = await deploy("gateway", max_streams=1)
    case_id = await magi.client.submit("Ship it?")
    async with socket_to(magi.url), socket_to(magi.url) as second:
        assert await close_code(second) == 1013
        assert (await magi.http.get(f"{CASES}/{case_id}/events")).status_code == 503


@pytest.mark.parametrize(
    ("limit", "says"),
    [({"max_queue": 2}, "queue is full"), ({"max_store_bytes": 3000}, "store is full")],
)
async def test_when_full_new_cases_are_refused_and_open_ones_finish(deploy, limit, says):
    magi = await deploy(**limit)
    gate, accepted = asyncio.Event(), []
    magi.model.script = lambda _: vote(gate=gate)

    async def refused():
        answer = await magi.http.post(CASES, content="Ship it?")
        if answer.status_code == 503:
            return answer.text
        accepted.append(answer.json()["case_id"])
        return None

    assert says in await eventually(refused)
    gate.set()
    assert {(await magi.client.wait(case_id)).approved for case_id in accepted} == {True}


@pytest.mark.slow
async def test_a_slow_reader_is_closed_and_slows_nobody(deploy):
    magi = await deploy(max_backlog_bytes=1 << 20)
    narrow = sockets.socket()
    narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 65_536)
    narrow.connect(("127.0.0.1", httpx2.URL(magi.url).port))
    async with socket_to(magi.url, sock=narrow, max_queue=1) as slow, Client(magi.url) as quick:
        await slow.send("subscribe", case_id="*")
        await slow.until("ack")
        for _ in range(8):
            assert (await quick.ask("x" * 500_000)).approved
        assert await close_code(slow) == 1013
