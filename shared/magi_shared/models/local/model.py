"""A model that llama.cpp runs on this machine."""

import asyncio
import math
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from magi_shared.contract.model_options import NO_OPTIONS, ModelOptions
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.contract.result import Usage
from magi_shared.models.constrained_steps import constrained
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.local.engine import Engine
from magi_shared.models.local.hub import NoModel, Progress
from magi_shared.models.local.native import Native
from magi_shared.models.local.saved_prompts import SavedPrompts, name_of
from magi_shared.models.local.window import SLOTS, SlotPool
from magi_shared.models.material import Unreadable, attached, readable
from magi_shared.models.openai_compatible import OpenAICompatible
from magi_shared.models.thinking import can_think
from magi_shared.models.vocabulary import Call, Chunk, Message, Model, ModelFailure, PromptRead

TINY_BELOW_PARAMETERS = 1_000_000_000
_SHORTEST_ANSWER = 512
_CONTROL_TOKEN = re.compile(r"<(?=\|\w+\|>|(?:start|end)_of_turn>)")


@dataclass(frozen=True)
class _Loaded:
    engine: Engine
    native: Native
    chats: Sequence[Model]
    """One for each slot."""
    window: SlotPool
    prompts: SavedPrompts


class LocalModel:
    """One instance serves any number of callers, each of whom may be cancelled."""

    def __init__(
        self, spec: ModelSpec, *, on_progress: Progress, options: ModelOptions = NO_OPTIONS
    ) -> None:
        self.spec, self._options = spec, options
        self.window: int | None = None
        self.tiny = False
        """Known after `prepare`: too small to fill a ballot, it votes by token probabilities."""
        self._holders = [on_progress]
        self._closings = 0
        self._loading: asyncio.Task[_Loaded] | None = None
        self._resources = AsyncExitStack()

    @classmethod
    def shared(cls, spec: ModelSpec, on_progress: Progress, options: ModelOptions) -> "LocalModel":
        """Services in one process run one copy, until the last of them has closed it."""
        if spec in _SHARED:
            _SHARED[spec]._holders.append(on_progress)
        else:
            _SHARED[spec] = cls(spec, on_progress=on_progress, options=options)
        return _SHARED[spec]

    async def prepare(self) -> None:
        await self._loaded()

    def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        if call.tools and not self.tiny and self._options.tool_calls != "native":
            return constrained(self._stream, call)
        return self._stream(call)

    async def weigh(
        self, call: Call, words: Sequence[str], opening: str = ""
    ) -> tuple[list[float], Usage]:
        """The probability of each word, in any letter case, as the first token after `opening`.

        All of the call's messages but the last are taken for examples, which may be kept on disk.
        """
        loaded, call = await self._loaded(), await self._as_text(call)
        prompt = await loaded.native.tokens(call, opening)
        self._room(loaded, len(prompt), call.max_tokens)
        start = await _start_of(prompt, loaded.native, replace(call, messages=call.messages[:-1]))
        async with loaded.window.hold(len(prompt) + 1, name_of(start)) as slot:
            async for _ in loaded.prompts.load(slot, start):
                pass
            likeliest = await loaded.native.next_tokens(prompt, slot.number)
        return [
            sum(math.exp(log) for token, log in likeliest if token.strip().lower() == word.lower())
            for word in words
        ], _free(len(prompt), 1)

    async def _stream(self, call: Call) -> AsyncGenerator[Chunk]:
        loaded = await self._loaded()
        if (call.tools or call.web_search) and self.tiny:
            raise self.cannot_call_tools()
        call = await self._as_text(call)
        prompt = await loaded.native.tokens(call)
        room = self._room(loaded, len(prompt), min(call.max_tokens, _SHORTEST_ANSWER))
        call = replace(call, max_tokens=min(call.max_tokens, room))
        start = await _start_of(prompt, loaded.native, replace(call, messages=()))
        async with loaded.window.hold(len(prompt) + call.max_tokens, name_of(start)) as slot:
            async with aclosing(loaded.prompts.load(slot, start)) as progress:
                async for done in progress:
                    yield PromptRead(done, len(prompt))
            async with aclosing(loaded.chats[slot.number].stream(call)) as chunks:
                async for chunk in chunks:
                    yield chunk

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
        # Thinking takes minutes here, so only a model that is named for it is let think.
        native = Native(engine.url, engine.key, thinks=can_think(self.spec))
        self._resources.push_async_callback(native.aclose)
        endpoint = Endpoint.find(self.spec, f"{engine.url}/v1", engine.key, self._options)
        extra = {"return_progress": True, **await native.chat_fields()}
        chats = [OpenAICompatible(endpoint, extra | {"id_slot": slot}) for slot in range(SLOTS)]
        for chat in chats:
            self._resources.push_async_callback(chat.aclose)
        self.tiny = await native.parameter_count() < TINY_BELOW_PARAMETERS
        self.window = await native.window_size()
        prompts = SavedPrompts(native, Path(engine.saved_prompts) if engine.saved_prompts else None)
        return _Loaded(engine, native, chats, SlotPool(self.window), prompts)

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


async def _start_of(prompt: list[int], native: Native, lasting: Call) -> list[int]:
    """The tokens of a prompt that are the same whatever follows the messages of `lasting`."""
    other = await native.tokens(replace(lasting, messages=(*lasting.messages, Message("user", ""))))
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(prompt, other, strict=False))
    return [token for token, _ in shared]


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
