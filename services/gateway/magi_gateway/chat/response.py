"""One response to a client: a case's message, from where the client is to where it must speak."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress

from pydantic import ValidationError
from pydantic_core import to_json

from magi_gateway.application import human_decisions
from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.chat.capture import Capture, Transport
from magi_gateway.chat.chunks import Chunk
from magi_gateway.chat.messages import ChatRequest, ToolPart
from magi_gateway.chat.translator import Ask, Translator
from magi_gateway.streaming.log_reader import Delivery
from magi_gateway.streaming.subscription import Ending, Subscription
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.events import EVENT, Event
from magi_shared.contract.pending import Decision, Supplied, split_id
from magi_shared.contract.request import MAX_REQUEST_BYTES

_PULSE_S = 10


class CutShort(Exception):
    """The response ends early, and its case goes on."""

    def __init__(self, ending: Ending) -> None:
        revoked = ending == Ending.BAD_KEY
        cut = "The stream was cut short, and the case goes on: resume it"
        super().__init__("The API key is missing or has been revoked" if revoked else cut)
        self.ending = ending


class ChatResponse:
    def __init__(
        self,
        service: CaseService,
        caller: Caller,
        case_id: str,
        message_id: str,
        held: Mapping[str, ToolPart],
    ) -> None:
        self.case_id = case_id
        self._service, self._caller, self._message_id = service, caller, message_id
        self._held, self._translator = held, Translator(held)
        self._after = 0
        self._given: set[str] = set()
        self._spent: set[str] = set()
        """The calls whose output from the client has been passed on."""

    async def catch_up(self, cursor: int) -> None:
        """Go to where the last response ended, and pass on the client's answers to it."""
        service, translator = self._service, self._translator
        past = service.log_reader.replay(self.case_id, 0, await service.bus.log.head())
        async for delivery in past:
            translator.hear(_event_in(delivery))
            self._after = delivery.seq
            if translator.cursor == cursor:
                break
        if translator.cursor != cursor or not translator.asks:
            raise Refusal("conflict", "That message waits for nothing. Send a new one, or resume")
        for part in self._held.values():
            if part.state == "approval-responded" and part.approval:
                ask = translator.asked.get(part.approval.id)
                if not (ask and ask.kind == "approval" and ask.call.held is part):
                    message = f"No approval {quote(part.approval.id)} was asked for that call"
                    raise Refusal("not_found", message)
        for ask in translator.asks:
            await self._pass_on(ask)

    async def chunks(
        self, posted: ChatRequest | None, transport: Transport
    ) -> AsyncGenerator[Chunk | None]:
        """None says only that the response is alive."""
        capture = Capture(self._service.bus, self.case_id, transport)
        if not self._service.demo:
            await capture.open(posted)
        with self._service.subscription(self._caller) as subscription:
            pulse = asyncio.create_task(_pulse(subscription))
            try:
                async with aclosing(self._follow(subscription)) as chunks:
                    async for chunk in chunks:
                        if chunk:
                            await capture.sent(chunk)
                        yield chunk
            finally:
                pulse.cancel()

    async def _follow(self, subscription: Subscription) -> AsyncGenerator[Chunk | None]:
        translator = self._translator
        about = {"magi": self._about()}
        yield {"type": "start", "messageId": self._message_id, "messageMetadata": about}
        last = await self._hand_over()
        if not last:
            closed_at = await self._service.closed_at(self._caller, self.case_id)
            subscription.subscribe(self.case_id, self._after, closed_at)
            async for item in subscription:
                if isinstance(item, str):
                    yield None
                    continue
                for chunk in translator.hear(_event_in(item)):
                    yield chunk
                if item.closes or (last := await self._hand_over()):
                    break
            else:
                raise CutShort(subscription.ending or Ending.TRY_AGAIN)
        for chunk in last:
            yield chunk

    async def _hand_over(self) -> list[Chunk]:
        """The response's last chunks, if it is the client's turn."""
        may_approve = self._caller.has("approve")
        asks = [ask for ask in self._translator.asks if may_approve or ask.kind != "approval"]
        for ask in asks:
            # Its output may have come early, on the same part as its approval.
            if ask.kind == "browser":
                await self._pass_on(ask)
        awaited = self._translator.awaited
        if not asks or self._given.intersection(awaited) or await self._is_settled(awaited):
            return []
        return self._translator.hand_over(asks)

    async def _pass_on(self, ask: Ask) -> None:
        approval = ask.call.held.approval if ask.call.held else None
        answer: Decision | Supplied | None = None
        if ask.kind == "approval":
            answer = approval.decision if approval and approval.id == ask.id else None
        elif ask.call.id not in self._spent and (answer := ask.call.supplied()):
            if len(to_json(answer)) > MAX_REQUEST_BYTES:
                raise Refusal("too_large", f"The output of {ask.call.use.tool} is over 512 KiB")
            self._spent.add(ask.call.id)
        if answer:
            await self._give(ask, answer)
            self._given.add(ask.id)

    def _about(self) -> dict[str, object]:
        return {"case_id": self.case_id, "status": "running"}

    async def _give(self, ask: Ask, answer: Decision | Supplied) -> None:
        try:
            if isinstance(answer, Decision):
                await human_decisions.approve(self._service, self._caller, ask.id, answer)
            else:
                await human_decisions.supply(self._service, self._caller, ask.id, answer)
        except Refusal as refusal:
            # Another answer, the expiry or the end of the case was first. The log will say which.
            if refusal.code != "conflict":
                raise

    async def _is_settled(self, awaited: list[str]) -> bool:
        """Whether the log goes on past this wait."""
        cases = self._service.bus.cases
        for parts in filter(None, map(split_id, awaited)):
            if await cases.reply(*parts):
                return True
        return not await cases.open_claim(self.case_id)


def _event_in(delivery: Delivery) -> Event | None:
    with suppress(ValidationError):
        return EVENT.validate_json(delivery.json)
    return None


async def _pulse(subscription: Subscription) -> None:
    while True:
        await asyncio.sleep(_PULSE_S)
        subscription.say("")
