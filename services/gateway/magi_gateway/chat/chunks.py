"""The pieces of a UI message stream. Only types that both v6 and v7 know may be sent."""

from typing import Any

from pydantic_core import to_json

from magi_shared.contract.events import SeatEvent

Chunk = dict[str, Any]


def data(name: str, content: object, id: str | None = None) -> Chunk:
    """A part with the same name and id is replaced where it stands."""
    return {"type": f"data-{name}", "data": content} | ({"id": id} if id else {})


def speaker_of(event: SeatEvent) -> dict[str, object]:
    return {"persona": event.agent, "seat": event.seat, "round": event.round}


def encode(value: object) -> str:
    """The SDK's parser ends the turn on a key that could reach a prototype, so it gets a space."""
    json = to_json(value, inf_nan_mode="null").decode().replace('"__proto__":', '"__proto__ ":')
    return json.replace('"prototype":', '"prototype ":') if '"constructor":' in json else json
