"""JetStream's snapshot and restore protocol, which nats-py does not offer."""

from typing import IO, Any

from nats.aio.client import Client
from nats.js.errors import APIError
from pydantic_core import from_json, to_json

Json = dict[str, Any]

_CHUNK_BYTES = 256 * 1024
_TIMEOUT_S = 60
_LAST_STEP_S = 3600
"""The server may store the whole stream only once it has every chunk."""


async def download(nats: Client, stream: str, to: IO[bytes]) -> tuple[Json, Json]:
    """Gives the stream's configuration and state. The server sends only a window ahead."""
    reconnects = nats.stats["reconnects"]
    chunks = await nats.subscribe(nats.new_inbox())
    wanted = {"deliver_subject": chunks.subject, "chunk_size": _CHUNK_BYTES, "no_consumers": True}
    about = await _ask(nats, f"$JS.API.STREAM.SNAPSHOT.{stream}", to_json(wanted))
    while (chunk := await chunks.next_msg(_TIMEOUT_S)).data:
        to.write(chunk.data)
        if chunk.reply:
            await nats.publish(chunk.reply)
    await chunks.unsubscribe()
    ending = chunk.headers or {}
    if ending.get("Status", "204") != "204":
        raise ConnectionError(f"the snapshot of {stream} broke off: {ending}")
    # Chunks come at most once.
    if nats.stats["reconnects"] != reconnects:
        raise ConnectionError(f"the connection dropped during the snapshot of {stream}")
    return about["config"], about["state"]


async def upload(nats: Client, config: Json, state: Json, source: IO[bytes]) -> None:
    wanted = to_json({"config": config, "state": state})
    begun = await _ask(nats, f"$JS.API.STREAM.RESTORE.{config['name']}", wanted)
    while chunk := source.read(_CHUNK_BYTES):
        await _ask(nats, begun["deliver_subject"], chunk)
    await _ask(nats, begun["deliver_subject"], b"", _LAST_STEP_S)


async def _ask(nats: Client, subject: str, body: bytes, within_s: float = _TIMEOUT_S) -> Json:
    said = (await nats.request(subject, body, within_s)).data
    if said.startswith(b"-ERR"):
        raise APIError(description=said.decode(errors="replace"))
    answer: Json = from_json(said or b"{}")
    if "error" in answer:
        APIError.from_error(answer["error"])
    return answer
