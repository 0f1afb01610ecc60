"""A key-value bucket of one kind of model."""

import asyncio
from typing import Generic, TypeVar

from nats.js import JetStreamContext
from nats.js.errors import KeyNotFoundError
from nats.js.kv import KeyValue
from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)


class Bucket(Generic[M]):
    def __init__(self, js: JetStreamContext, name: str, kind: type[M]) -> None:
        self._js, self._name, self._kind = js, name, kind
        self._store = KeyValue(name, f"KV_{name}", f"$KV.{name}.", js, direct=False)

    async def put(self, key: str, value: M) -> None:
        await self._store.put(key, value.model_dump_json().encode())

    async def get(self, key: str) -> M | None:
        try:
            return self._kind.model_validate_json((await self._store.get(key)).value or b"")
        except KeyNotFoundError:
            return None

    async def revision(self) -> int:
        """Rises with every change."""
        return (await self._js.stream_info(f"KV_{self._name}")).state.last_seq

    async def all(self, matching: str = ">") -> list[M]:
        # Not `keys()`: its watcher stays silent for many seconds after a server restart.
        wanted = f"$KV.{self._name}.{matching}"
        info = await self._js.stream_info(f"KV_{self._name}", subjects_filter=wanted)
        keys = sorted(subject.split(".", 2)[2] for subject in info.state.subjects or ())
        return [value for value in await asyncio.gather(*map(self.get, keys)) if value]
