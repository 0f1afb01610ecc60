"""Paying for each model call as it ends, however it ends."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass

from magi_shared.contract.result import Usage
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.prices import Tokens, priced
from magi_shared.models.vocabulary import Call, Chunk, ModelFailure, Reasoning, Text

_CHARS_A_TOKEN = 4

Pay = Callable[[float], Awaitable[None]]


@dataclass(frozen=True)
class Meter:
    endpoint: Endpoint
    pay: Pay

    async def watch(self, call: Call, chunks: AsyncGenerator[Chunk]) -> AsyncGenerator[Chunk]:
        """A call that is cut short is billed though no usage arrives, so its length stands in."""
        usage, written, refused = Usage(), 0, False
        try:
            async with aclosing(chunks):
                async for chunk in chunks:
                    if isinstance(chunk, Usage):
                        usage += chunk
                    elif isinstance(chunk, Text | Reasoning):
                        written += len(chunk.content)
                    yield chunk
        except ModelFailure:
            refused = not written
            raise
        finally:
            if usage == Usage() and not refused:
                tokens = Tokens(call.characters // _CHARS_A_TOKEN, written // _CHARS_A_TOKEN)
                usage = priced(self.endpoint.spec, tokens, self.endpoint.address)
            if usage.cost_usd:
                await self.pay(usage.cost_usd)
