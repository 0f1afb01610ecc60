"""What every model behind an HTTP API shares: a client made late, and the order of a try."""

import asyncio
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from typing import Generic, Protocol, TypeVar

from magi_shared.models.endpoint import Endpoint
from magi_shared.models.error_responses import failure_for
from magi_shared.models.material import Unreadable
from magi_shared.models.prices import Tokens, context_window, priced
from magi_shared.models.sse import ends_in_half, rejoined
from magi_shared.models.vocabulary import (
    Call,
    Chunk,
    Json,
    KeepAlive,
    LimitsStated,
    ModelFailure,
    Piece,
    Reasoning,
    Text,
)

Arrivals = AsyncGenerator[LimitsStated | list[Json]]

# Two threads that import overlapping packages at once can each see the other's half-made modules.
IMPORTING = threading.Lock()


class Transport(Protocol):
    def stream(
        self, endpoint: Endpoint, path: str, body: Json, headers: Mapping[str, str]
    ) -> Arrivals:
        """Post the body. Gives any limits, then the events that each read brings."""

    async def close(self) -> None: ...


class EventReader(Protocol):
    error: tuple[int, Json] | None
    """An error event, and the status that it stands for."""

    def read(self, event: Json) -> Sequence[Piece]: ...


Client = TypeVar("Client", bound=Transport)


class HttpModel(ABC, Generic[Client]):
    def __init__(self, endpoint: Endpoint) -> None:
        self.window: int | None = None
        self._endpoint = endpoint
        self._client: Client | None = None
        self._connecting = asyncio.Lock()

    @abstractmethod
    def _connect(self) -> Client:
        """Import what it takes, and make a client. This can take seconds, and runs in a thread."""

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
                    yield piece
        except ModelFailure as error:
            failure = error
        except Unreadable as error:
            failure = self._endpoint.failure("unsupported_attachment", str(error))
        yield priced(self._endpoint.spec, tokens, self._endpoint.address)
        if failure:
            # A library's exception may quote a key, so it stays out of any logged traceback.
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
        with IMPORTING:
            client = self._connect()
            self.window = context_window(self._endpoint.spec, self._endpoint.address)
            return client


async def chunks_from(
    endpoint: Endpoint, stream: Arrivals, listener: EventReader
) -> AsyncGenerator[Chunk]:
    pieces: list[Piece] = []
    async with aclosing(stream):
        async for arrived in stream:
            if isinstance(arrived, LimitsStated):
                yield arrived
                continue
            try:
                for event in arrived:
                    for piece in listener.read(event):
                        _gather(pieces, piece)
            except (ValueError, LookupError, TypeError, AttributeError):
                raise endpoint.garbled() from None  # An event of the wrong shape.
            ready, pieces = _split_off_unfinished(pieces)
            for piece in ready:
                yield _whole(piece)
            if listener.error:
                raise failure_for(endpoint, *listener.error, {})
            if not ready:
                yield KeepAlive()
    for piece in pieces:
        yield _whole(piece)


def _split_off_unfinished(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Words that end in half a character wait for the rest of it."""
    match pieces:
        case [*ready, Text(words) | Reasoning(words) as last] if ends_in_half(words):
            return ready, [last]
    return pieces, []


def _whole(piece: Piece) -> Piece:
    if isinstance(piece, Text | Reasoning) and not piece.content.isascii():
        return type(piece)(rejoined(piece.content))
    return piece


def _gather(pieces: list[Piece], piece: Piece) -> None:
    """Words that arrived together go on together, so a process that falls behind does less."""
    if isinstance(piece, (Text, Reasoning)):
        if not isinstance(piece.content, str):
            raise TypeError
        last = pieces[-1] if pieces else None
        if last and not piece.content:
            return
        if isinstance(last, type(piece)):
            pieces[-1] = type(piece)(last.content + piece.content)
            return
    pieces.append(piece)
