"""What every model behind an HTTP API shares: a client made late, and the order of a try."""

import asyncio
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Generic, Protocol, TypeVar

from magi_shared.models.endpoint import Endpoint
from magi_shared.models.material import Unreadable
from magi_shared.models.prices import Tokens, listing, priced
from magi_shared.models.vocabulary import Call, Chunk, ModelFailure, Reasoning, Text

# Two threads that import overlapping packages at once can each see the other's half-made modules.
_importing = threading.Lock()


class Closable(Protocol):
    async def close(self) -> None: ...


Client = TypeVar("Client", bound=Closable)


class ServedModel(ABC, Generic[Client]):
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client: Client | None = None
        self._connecting = asyncio.Lock()

    @abstractmethod
    def _connect(self) -> Client:
        """Import the SDK and make its client. This takes seconds, and runs in a thread."""

    @abstractmethod
    def _answer(self, client: Client, call: Call, tokens: Tokens) -> AsyncGenerator[Chunk]:
        """Stream one answer, and keep `tokens` up to date."""

    async def prepare(self) -> None:
        await self._ready()

    async def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        tokens, failure = Tokens(), None
        try:
            async with aclosing(self._answer(await self._ready(), call, tokens)) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Text | Reasoning) and not isinstance(piece.content, str):
                        raise self._endpoint.garbled()
                    yield piece
        except ModelFailure as error:
            failure = error
        except Unreadable as error:
            failure = self._endpoint.failure("unsupported_attachment", str(error))
        yield priced(self._endpoint.spec, tokens, self._endpoint.address)
        if failure:
            # The SDK's exception may quote a key, so it stays out of any logged traceback.
            raise failure from None

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _ready(self) -> Client:
        async with self._connecting:
            if self._client is None:
                self._endpoint.check()
                self._client = await asyncio.to_thread(self._load)
            return self._client

    def _load(self) -> Client:
        with _importing:
            client = self._connect()
            listing(self._endpoint.spec, self._endpoint.address)
            return client
