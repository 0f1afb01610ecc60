"""The AsyncAPI document: the public NATS subjects, and `/ws`."""

from typing import Any

from magi_shared.bus import subjects

Json = dict[str, Any]

# AsyncAPI's own dialect is a superset of draft 7, in which these files mean the same.
_FORMAT = "application/schema+json;version=draft-07"


def asyncapi(version: str) -> Json:
    correlation = _header("correlation_id", "Serves as `case_id`")
    sequence = _header("Nats-Sequence", "The event's `seq`")
    asking = {"request": _message("request") | correlation, "question": _text() | correlation}
    live = {"event": _message("live-event") | sequence}
    case_id = {"parameters": {"case_id": {"description": "Subscribe with `*` for every case"}}}
    rest = {"rest": {"description": "One or more tokens. Subscribe with `>`"}}
    channels = {
        "ask": _channel("nats", subjects.ASK, asking),
        "decide": _channel("nats", subjects.DECIDE, asking),
        "decision": _channel(
            "nats", None, {"result": _message("result"), "error": _message("error")}
        ),
        "live": _channel("nats", subjects.live("{case_id}", "{rest}"), live)
        | {"parameters": case_id["parameters"] | rest},
        "final": _channel("nats", subjects.live("{case_id}", "final"), live) | case_id,
        "closed": _channel("nats", subjects.live("{case_id}", "closed"), live) | case_id,
        "socket": _channel(
            "gateway",
            "/ws",
            {
                "frame": _message("client-frame"),
                "question": _text(),
                "answer": _message("server-frame"),
                "event": _message("event"),
            },
        ),
    }

    def on(channel: str, *names: str) -> Json:
        return {
            "channel": {"$ref": f"#/channels/{channel}"},
            "messages": [
                {"$ref": f"#/channels/{channel}/messages/{name}"}
                for name in names or channels[channel]["messages"]
            ],
        }

    def receives(summary: str, where: Json, **more: Json) -> Json:
        return {"action": "receive", "summary": summary, **where, **more}

    def sends(summary: str, where: Json) -> Json:
        return {"action": "send", "summary": summary, **where}

    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "MAGI",
            "version": version,
            "description": "Clients ignore unknown fields, event types and error codes, "
            "and take an unknown verdict or status as not approved.",
        },
        "defaultContentType": "application/json",
        "servers": {
            "nats": {"host": "127.0.0.1:4222", "protocol": "nats"},
            "gateway": {"host": "127.0.0.1:8000", "protocol": "ws"},
        },
        "channels": channels,
        "operations": {
            "ask": receives("Open a case. Only a JetStream publish is acknowledged", on("ask")),
            "decide": receives("Open a case, and await it", on("decide"), reply=on("decision")),
            "live": sends("Every event, at most once", on("live")),
            "final": sends("Only `final`, at most once", on("final")),
            "closed": sends("Only `case_closed`, at most once", on("closed")),
            "command": receives(
                "Ask, subscribe, cancel or approve",
                on("socket", "frame", "question"),
                reply=on("socket", "answer"),
            ),
            "follow": sends("Subscribed cases' events, once and in order", on("socket", "event")),
        },
    }


def _channel(server: str, address: str | None, messages: Json) -> Json:
    return {"address": address, "servers": [{"$ref": f"#/servers/{server}"}], "messages": messages}


def _message(name: str) -> Json:
    return {"payload": {"schemaFormat": _FORMAT, "schema": {"$ref": f"./{name}.json"}}}


def _text() -> Json:
    return {"contentType": "text/plain", "payload": {"type": "string", "description": "A question"}}


def _header(name: str, description: str) -> Json:
    properties = {name: {"type": "string", "description": description}}
    return {"headers": {"type": "object", "properties": properties}}
