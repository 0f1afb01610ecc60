import asyncio
import json

import pytest
from websockets.exceptions import InvalidStatus

from magi_gateway.application.case_service import CaseService
from magi_shared.bus import subjects
from magi_shared.contract.request import new_id
from magi_shared.stores.agent_registry import Card
from testbed.scripted_model import Reply, vote
from testbed.sockets import socket_to
from tests.waiting import eventually

CASES = "/api/v1/cases"


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


async def test_a_request_is_accepted_and_its_result_is_at_its_location(magi):
    accepted = await magi.http.post(CASES, content="Ship it?")
    await magi.client.wait(accepted.json()["case_id"])
    result = (await magi.http.get(accepted.headers["Location"])).json()

    assert (accepted.status_code, list(accepted.json())) == (202, ["case_id"])
    assert result["final"]["agent_verdicts"] == [
        result[n] for n in ("melchior", "balthasar", "casper")
    ]


async def test_waiting_gives_the_result_even_of_a_failure_and_a_repeat_gives_it_again(magi):
    magi.model.script = lambda _: Reply(status=401)
    request = {"question": "Ship it?", "case_id": new_id()}
    first, second = [await magi.http.post(f"{CASES}?wait=true", json=request) for _ in range(2)]

    assert (first.status_code, first.json()["status"]) == (200, "failed")
    assert second.json() == first.json()
    assert len(magi.model.calls) == 3
    other = await magi.http.post(CASES, json=request | {"rule": "unanimous"})
    assert refusal(other) == (409, "conflict")


async def test_the_largest_request_with_the_largest_answers_closes(magi):
    magi.model.script = lambda _: vote(rationale="x" * 44_000)
    result = await magi.client.ask("é" * 262_000)
    assert result.approved
    assert len(result.casper.reasoning) == 44_000


async def test_the_event_stream_honours_last_event_id(magi):
    case_id = (await magi.client.ask("Line\r\nbreaks?\u2028")).case_id

    async def stream(**headers):
        body = (await magi.http.get(f"{CASES}/{case_id}/events", headers=headers)).text
        blocks = [dict(x.split(": ", 1) for x in b.split("\n")) for b in body.split("\n\n")[:-1]]
        assert all(int(block["id"]) == json.loads(block["data"])["seq"] for block in blocks)
        return blocks

    whole = await stream()
    assert await stream(**{"Last-Event-ID": whole[4]["id"]}) == whole[5:]


async def chunks(count):
    for _ in range(count):
        yield b"x" * 65_536


async def test_every_error_has_one_shape(magi):
    decided = (await magi.client.ask("Ship it?")).case_id
    http = magi.http
    assert refusal(await http.post(CASES)) == (400, "invalid_request")
    assert refusal(await http.post(f"{CASES}?wait=soon", content="Go?")) == (400, "invalid_request")
    assert refusal(await http.post(CASES, content="x" * 600_000)) == (413, "too_large")
    assert refusal(await http.post(CASES, content=chunks(10))) == (413, "too_large")
    assert refusal(await http.get(f"{CASES}/nothing")) == (404, "not_found")
    assert refusal(await http.get(f"{CASES}/*/events")) == (404, "not_found")
    assert refusal(await http.get("/nowhere")) == (404, "not_found")
    assert refusal(await http.put(CASES)) == (405, "invalid_request")
    assert refusal(await http.post(f"{CASES}/{decided}/cancel")) == (409, "conflict")


async def test_deleting_takes_a_closed_case_whole_and_spends_its_id(magi):
    magi.model.script = lambda _: vote(fault="silence")
    request = {"question": "A secret?", "case_id": new_id(), "conversation_id": "kept"}
    case_id = await magi.client.submit(**request)
    await eventually(lambda: len(magi.model.calls) == 3)
    assert refusal(await magi.http.delete(f"{CASES}/{case_id}")) == (409, "conflict")
    await magi.client.cancel(case_id)
    await magi.client.wait(case_id)
    await magi.model.idle.wait()
    assert (await magi.http.delete(f"{CASES}/{case_id}")).status_code == 204

    left = [entry.subject async for entry in magi.bus.log.read(">") if case_id in entry.subject]
    assert left == [subjects.state(case_id, "deleted")]
    assert refusal(await magi.http.get(f"{CASES}/{case_id}")) == (404, "not_found")
    assert refusal(await magi.http.post(CASES, json=request)) == (409, "conflict")


async def test_only_models_in_the_catalogue_may_be_chosen(magi):
    models = (await magi.http.get("/api/v1/models")).json()["models"]
    assert [(model["id"], model["thinking"]) for model in models] == [
        ("anthropic:claude-sonnet-5-6", True),
        ("anthropic:claude-haiku-5-5", True),
        ("openai:gpt-5", True),
    ]
    assert models[0]["cost_tier"] == "medium"
    configs = {"casper": {"model_id": "local:/etc/passwd"}}
    refused = await magi.http.post(CASES, json={"question": "Go?", "agent_configs": configs})
    assert refusal(refused) == (400, "invalid_request")
    assert "local:/etc/passwd" in refused.text


async def card(magi, **changes):
    known = await magi.bus.agents.card("CASPER")
    await magi.stop("persona")
    await magi.bus.agents.register(Card(**known.model_dump() | changes))


async def test_a_model_that_is_only_the_fallback_may_not_judge_context(deploy):
    magi = await deploy("persona", "gateway")
    await card(magi, fallback=True)
    with_context = await magi.http.post(CASES, json={"question": "Merge?", "context": "diff"})
    assert refusal(with_context) == (503, "unavailable")
    assert "--model local" in with_context.text


async def test_loading_a_model_does_not_count_against_the_deadline(deploy):
    magi = await deploy()
    await card(magi, state="loading")
    case_id = await magi.client.submit("Ship it?")

    async def put_off():
        return (await magi.bus.js.consumer_info("CASES", "gatekeeper-claims")).num_redelivered

    await eventually(put_off)
    assert await magi.bus.cases.opened(case_id) is None
    await magi.start("persona")
    assert (await magi.client.wait(case_id)).approved


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example:8000"},
        {"Origin": "https://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
async def test_foreign_hosts_and_origins_reach_only_the_probes(magi, headers):
    for path in ("/", CASES, "/openapi.json"):
        assert refusal(await magi.http.get(path, headers=headers)) == (403, "forbidden")
    for path in ("/healthz", "/readyz", "/metrics"):
        assert (await magi.http.get(path, headers=headers)).status_code == 200


async def test_a_foreign_page_cannot_open_a_socket(magi):
    with pytest.raises(InvalidStatus, match="403"):
        async with socket_to(magi.url, origin="https://evil.example"):
            pass
    async with socket_to(magi.url, origin=magi.url) as socket:
        await socket.send("subscribe", case_id="*")
        assert (await socket.receive())["type"] == "ack"


async def test_allowed_hosts_and_origins_are_let_in_with_cors(deploy):
    origin = "https://app.example"
    magi = await deploy("gateway", allowed_hosts="*.corp.example", allowed_origins=f"{origin}/")
    headers = {"Host": "MAGI.corp.example:443", "Origin": origin}
    answer = await magi.http.get("/api/v1/server", headers=headers)
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (200, origin)


async def test_openapi_describes_the_request_and_every_reference_resolves(magi):
    answer = await magi.http.get("/openapi.json")
    schemas = answer.json()["components"]["schemas"]
    assert "question" in schemas["Request"]["required"]
    named = {part.split('"')[0] for part in answer.text.split("#/components/schemas/")[1:]}
    assert named <= set(schemas)


async def test_a_wait_ends_though_the_case_closes_just_as_it_begins(magi, monkeypatch):
    gate, closed_at = asyncio.Event(), CaseService.closed_at
    magi.model.script = lambda _: vote(gate=gate)

    async def overtaken(service, caller, case_id):
        stale = await closed_at(service, caller, case_id)
        gate.set()
        seq = await eventually(lambda: magi.bus.cases.closed_at(case_id))
        await eventually(lambda: service.log_reader.cursor >= seq)
        return stale

    monkeypatch.setattr(CaseService, "closed_at", overtaken)
    async with asyncio.timeout(10):
        assert (await magi.client.ask("Ship it?")).approved


async def test_a_wait_that_begins_as_the_gateway_stops_is_told_to_try_again(deploy, monkeypatch):
    magi, ask = await deploy("gateway"), CaseService.ask

    async def overtaken(service, caller, request):
        admitted = await ask(service, caller, request)
        await service.close()
        return admitted

    monkeypatch.setattr(CaseService, "ask", overtaken)
    answer = await magi.http.post(f"{CASES}?wait=true", content="Ship it?", timeout=10)
    assert (*refusal(answer), answer.headers["Retry-After"]) == (503, "unavailable", "1")
