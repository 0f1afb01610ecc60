import json
from copy import deepcopy

import pytest
from jsonschema import Draft7Validator, Draft202012Validator, ValidationError

from magi_shared.bus import subjects
from schemas.compatibility import breaking_changes
from schemas.documents import documents
from schemas.folders import PUBLISHED, RELEASED, read
from schemas.shapes import resolved
from testbed.scripted_model import Reply, default
from testbed.sockets import socket_to

GONE = object()


@pytest.fixture(scope="module")
def current():
    return documents()


def test_the_published_documents_are_current(current):
    stale = [name for name, text in read(PUBLISHED).items() if text != current.get(name)]
    assert not stale, "Run: python -m schemas"
    assert read(PUBLISHED).keys() == current.keys()


def test_nothing_that_was_released_is_broken(current):
    released = read(RELEASED)
    assert "event.json" in released
    assert breaking_changes(released, current) == []


def test_every_reference_of_the_asyncapi_document_leads_somewhere(current):
    document, nodes = current["asyncapi.json"], []
    json.loads(json.dumps(document), object_hook=lambda node: nodes.append(node) or node)
    references = [node for node in nodes if "$ref" in node]
    assert references
    for node in references:
        if node["$ref"].startswith("./"):
            Draft7Validator.check_schema(current[node["$ref"][2:]])
        else:
            assert resolved(node, document)


async def test_what_a_run_sends_and_takes_fits_the_schemas(magi, current):
    def check(name, value):
        Draft202012Validator(current[f"{name}.json"]).validate(value)

    magi.model.script = lambda seen: (
        Reply(status=400) if seen.persona == "CASPER" else default(seen)
    )
    tap = await magi.bus.nats.subscribe(subjects.LIVE_EVENTS)
    frames = []
    async with socket_to(magi.url) as socket:
        for mode in ("judge", "chat", "followup"):
            request = {"question": "Ship it?", "mode": mode, "conversation_id": "schemas"}
            check("request", request)
            check("client-frame", {"type": "ask", "ref": 1, **request})
            await socket.send("ask", ref=1, **request)
            frames += await socket.until("case_closed")
            check("result", frames[-1]["data"])
        await socket.send("cancel", case_id="missing")
        frames += await socket.until("error")
    for frame in frames:
        check("event" if "seq" in frame else "server-frame", frame)
    while tap.pending_msgs:
        check("live-event", json.loads((await tap.next_msg()).data))
    await tap.unsubscribe()
    check("error", (await magi.http.get("/api/v1/cases/missing")).json())

    assert {"ack", "verdict", "response", "followup", "error"} < {f["type"] for f in frames}
    for name, wrong in [
        ("event", {key: value for key, value in frames[1].items() if key != "seq"}),
        ("request", {"question": "Ship it?", "rulle": "unanimous"}),
        ("client-frame", {"type": "subscribe"}),
    ]:
        with pytest.raises(ValidationError):
            check(name, wrong)


def changed(current, path, value):
    """`value` may be a function of what is there."""
    *keys, last = path.split()
    node = documents = deepcopy(current)
    for key in keys:
        node = node[key]
    if value is GONE:
        del node[last]
    else:
        node[last] = value(node[last]) if callable(value) else value
    return documents


def without(name):
    return lambda items: [item for item in items if name not in json.dumps(item)]


def plus(item):
    return lambda items: [*items, item]


CASE = "openapi.json paths /api/v1/cases/{case_id}"
ASK = "openapi.json paths /api/v1/cases post"
NEW_EVENT = {"type": "object", "properties": {"type": {"const": "novel", "type": "string"}}}
NULLABLE = {"anyOf": [{"type": "string"}, {"type": "null"}]}
PARAMETER = {"name": "novel", "in": "query", "schema": {"type": "string"}}


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        ("error.json", GONE, "error.json: removed"),
        ("result.json properties question", GONE, ".question: removed"),
        ("result.json $defs Vote properties reasoning type", "integer", "may now be integer"),
        ("result.json properties question", NULLABLE, "may now be null"),
        ("result.json required", without("question"), "may now be absent"),
        ("event.json anyOf", without("Ruled"), "<final>: removed"),
        ("event.json $defs Delta properties type enum", without("reason"), "<reasoning>: removed"),
        ("event.json $defs Handoff properties seq", GONE, "<handoff>.seq: removed"),
        ("event.json $defs Handoff properties mode enum", without("chat"), "'chat' removed"),
        ("request.json properties rule enum", without("unanimous"), "'unanimous' removed"),
        ("request.json properties rule default", "unanimous", "default changed"),
        ("request.json required", plus("context"), ".context: now required"),
        ("request.json properties deadline_s maximum", 60, "maximum went from"),
        ("request.json properties deadline_s type", "integer", "no longer number"),
        ("request.json properties question maxLength", 10, "maxLength went from None"),
        ("request.json properties question enum", ["yes"], "now takes only"),
        ("request.json properties case_id", {"type": "string"}, "no longer null"),
        ("request.json $defs AgentConfig properties role", GONE, ".*.role: removed"),
        ("client-frame.json anyOf", without("cancel"), "<cancel>: removed"),
        ("asyncapi.json operations decide", GONE, "magi.decide reply result.json: removed"),
        ("asyncapi.json channels ask address", "magi.question", "magi.ask receive text: removed"),
        (f"{CASE} delete", GONE, "DELETE /api/v1/cases/{case_id}: removed"),
        (f"{ASK} responses 202", GONE, "202: removed"),
        (f"{ASK} parameters", without("wait"), "query:wait: removed"),
        (f"{ASK} parameters", plus(PARAMETER | {"required": True}), "novel: now required"),
        (f"{ASK} requestBody content text/plain", GONE, "text/plain: removed"),
        ("openapi.json components schemas Result properties mode", GONE, "200.mode: removed"),
    ],
)
@pytest.mark.slow
def test_a_breaking_change_is_caught(current, path, value, said):
    assert said in "\n".join(breaking_changes(current, changed(current, path, value)))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("novel.json", {}),
        ("result.json properties novel", {"type": "string"}),
        ("result.json description", "Other words"),
        ("event.json anyOf", plus(NEW_EVENT)),
        ("event.json $defs Handoff properties mode enum", plus("novel")),
        ("request.json properties novel", NULLABLE),
        ("request.json properties mode enum", plus("novel")),
        ("request.json properties deadline_s maximum", 1e9),
        ("request.json properties question", NULLABLE),
        ("request.json required", []),
        ("client-frame.json anyOf", plus(NEW_EVENT)),
        ("openapi.json paths /api/v1/novel", {"get": {"responses": {}}}),
        (f"{ASK} parameters", plus(PARAMETER)),
    ],
)
@pytest.mark.slow
def test_an_addition_passes(current, path, value):
    assert breaking_changes(current, changed(current, path, value)) == []
