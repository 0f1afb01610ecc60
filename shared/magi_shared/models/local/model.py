"""A model that llama.cpp runs on this machine."""

import asyncio
import math
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from functools import partial

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.contract.result import Usage
from magi_shared.models.local.engine import Engine
from magi_shared.models.local.hub import NoModel, Progress
from magi_shared.models.local.native import Native
from magi_shared.models.local.window import Window
from magi_shared.models.material import Unreadable, attached, readable
from magi_shared.models.openai_compatible import OpenAICompatible
from magi_shared.models.vocabulary import Call, Chunk, Message, Model, ModelFailure, Text

TINY_BELOW_PARAMETERS = 1_000_000_000
_SHORTEST_ANSWER = 512
_CONTROL_TOKEN = re.compile(r"<(?=\|\w+\|>|(?:start|end)_of_turn>)")


@dataclass(frozen=True)
class _Loaded:
    engine: Engine
    native: Native
    chat: Model
    window: Window


class LocalModel:
    """One instance serves any number of callers, each of whom may be cancelled."""

    def __init__(self, spec: ModelSpec, *, on_progress: Progress) -> None:
        self.spec = spec
        self.window: int | None = None
        self.tiny = False
        """Known after `prepare`: too small to fill a ballot, it votes by token probabilities."""
        self._holders = [on_progress]
        self._closings = 0
        self._loading: asyncio.Task[_Loaded] | None = None
        self._resources = AsyncExitStack()

    @classmethod
    def shared(cls, spec: ModelSpec, on_progress: Progress) -> "LocalModel":
        """Services in one process run one copy, until the last of them has closed it."""
        if spec in _SHARED:
            _SHARED[spec]._holders.append(on_progress)
        else:
            _SHARED[spec] = cls(spec, on_progress=on_progress)
        return _SHARED[spec]

    async def prepare(self) -> None:
        await self._loaded()

    async def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        loaded = await self._loaded()
        if (call.tools or call.web_search) and self.tiny:
            raise self.cannot_call_tools()
        call = await self._as_text(call)
        length = len(await loaded.native.tokens(call))
        room = self._room(loaded, length, min(call.max_tokens, _SHORTEST_ANSWER))
        call = replace(call, max_tokens=min(call.max_tokens, room))
        async with (
            loaded.window.hold(length + call.max_tokens),
            aclosing(loaded.chat.stream(call)) as chunks,
        ):
            async for chunk in chunks:
                if isinstance(chunk, Usage):
                    chunk = _free(chunk.input_tokens, chunk.output_tokens)
                yield chunk

    async def weigh(
        self, call: Call, words: Sequence[str], opening: str = ""
    ) -> tuple[list[float], Usage]:
        """The probability of each word, in any letter case, as the first token after `opening`."""
        loaded = await self._loaded()
        prompt = await loaded.native.tokens(await self._as_text(call), opening)
        self._room(loaded, len(prompt), call.max_tokens)
        async with loaded.window.hold(len(prompt) + 1):
            likeliest = await loaded.native.next_tokens(prompt)
        return [
            sum(math.exp(log) for token, log in likeliest if token.strip().lower() == word.lower())
            for word in words
        ], _free(len(prompt), 1)

    async def complete(self, call: Call, opening: str) -> AsyncGenerator[Text | Usage]:
        """Continue an answer from `opening` until its line ends or `max_tokens` are written."""
        loaded = await self._loaded()
        prompt = await loaded.native.tokens(await self._as_text(call), opening)
        self._room(loaded, len(prompt), call.max_tokens)
        written = 0
        async with (
            loaded.window.hold(len(prompt) + call.max_tokens),
            aclosing(loaded.native.write(prompt, call.max_tokens)) as tokens,
        ):
            async for token in tokens:
                written += 1
                yield Text(token)
        yield _free(len(prompt), written)

    def cannot_call_tools(self) -> ModelFailure:
        return ModelFailure(
            "model_error",
            f"{self.spec} is too small to call tools, and this agent has some. "
            "Name a larger model with --model, MAGI_MODEL or the agent's file.",
        )

    async def aclose(self) -> None:
        self._closings += 1
        if self._closings < len(self._holders):
            return
        if _SHARED.get(self.spec) is self:
            del _SHARED[self.spec]
        if loading := self._loading:
            self._loading = None
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
        await self._resources.aclose()

    async def _loaded(self) -> _Loaded:
        """Join the one load, or begin another if it failed or its process has since died."""
        if self._loading is None or _spent(self._loading):
            self._loading = asyncio.create_task(self._load())
        return await asyncio.shield(self._loading)

    async def _load(self) -> _Loaded:
        await self._resources.aclose()
        try:
            engine = await Engine.start(self.spec.id, self._report)
        except (NoModel, OSError) as error:
            raise ModelFailure("unavailable", f"Cannot run {self.spec}: {error}.") from error
        self._resources.push_async_callback(engine.stop)
        native = await self._resources.enter_async_context(aclosing(Native(engine.url, engine.key)))
        chat = OpenAICompatible(self.spec, base_url=f"{engine.url}/v1", api_key=engine.key)
        self._resources.push_async_callback(chat.aclose)
        self.tiny = await native.parameter_count() < TINY_BELOW_PARAMETERS
        self.window = await native.window_size()
        return _Loaded(engine, native, chat, Window(self.window))

    def _report(self, label: str, done: int, total: int | None) -> None:
        for on_progress in self._holders:
            on_progress(label, done, total)

    async def _as_text(self, call: Call) -> Call:
        try:
            call = await readable(call, images=False, pdf=False)
        except Unreadable as error:
            raise ModelFailure("unsupported_attachment", f"{self.spec} {error}.") from None
        first, *rest = call.messages
        messages = (_plain(first, call.material), *(_plain(message, "") for message in rest))
        return replace(call, messages=messages, material="")

    def _room(self, loaded: _Loaded, length: int, needed: int) -> int:
        """The tokens left for an answer after an input of `length`: at least `needed`."""
        room = loaded.window.size - length - 1
        if room < needed:
            raise ModelFailure(
                "context_too_long",
                f"The input is {length:,} tokens, and {self.spec} has room for "
                f"{length + room - needed:,}. Shorten it, or use a model with a larger window.",
            )
        return room


_SHARED: dict[ModelSpec, LocalModel] = {}


def _spent(loading: asyncio.Task[_Loaded]) -> bool:
    if not loading.done():
        return False
    return loading.cancelled() or bool(loading.exception()) or not loading.result().engine.running


def _plain(message: Message, material: str) -> Message:
    """llama.cpp obeys a `<|im_end|>` in a message, with which a user could forge a turn."""
    plain = partial(_CONTROL_TOKEN.sub, "< ")
    parts = (*map(str, attached(message)), material, message.content)
    return replace(
        message,
        content=plain("\n\n".join(filter(None, parts))),
        results=tuple(replace(r, content=plain(r.content)) for r in message.results),
        attachments=(),
    )


def _free(input_tokens: int, output_tokens: int) -> Usage:
    return Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=0.0)
