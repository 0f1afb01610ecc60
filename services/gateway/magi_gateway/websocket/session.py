"""One WebSocket client: many cases on one socket, one JSON object a frame."""

import asyncio
from contextlib import suppress
from typing import Any, assert_never

from fastapi import WebSocket, WebSocketDisconnect

from magi_gateway.application import human_decisions
from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import STRANGER
from magi_gateway.errors import refusal_for
from magi_gateway.streaming.log_reader import EVERY_CASE, Delivery
from magi_gateway.streaming.subscription import Ending, Subscription
from magi_gateway.websocket import frames
from magi_shared import telemetry
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, read_fields
from magi_shared.jobs import cancel

_SIGN_IN_S = 10
_REASONS = {
    Ending.BAD_KEY: "The API key is missing, unknown, expired or revoked, or the session has ended",
    Ending.RESTARTING: "The gateway is stopping: reconnect and resume",
    Ending.TRY_AGAIN: "Too far behind: reconnect and resume",
}


class Session:
    def __init__(
        self, websocket: WebSocket, service: CaseService, subscription: Subscription
    ) -> None:
        self._websocket, self._service, self._subscription = websocket, service, subscription
        self._ref: frames.Ref = None
        """Of the frame that is being served."""

    @classmethod
    async def serve(
        cls, websocket: WebSocket, service: CaseService, secret: str | None, cookie: str | None
    ) -> None:
        with suppress(WebSocketDisconnect):
            if not await accept_if_room(websocket, service):
                return
            with service.subscription(STRANGER) as subscription:
                session = cls(websocket, service, subscription)
                if secret or not service.api_keys.required:
                    await session._sign_in(secret)
                elif cookie:
                    await session._resume(cookie)
                await session.run()

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._send())]
        try:
            for done in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                done.result()
        finally:
            await cancel(*tasks)

    async def on_bytes(self, data: bytes) -> None:
        await self._on_text(data)

    async def on_frame(self, fields: dict[str, Any], ref: frames.Ref) -> None:
        service, subscription, caller = self._service, self._subscription, self._subscription.caller
        command = frames.to_command(fields)
        if caller is STRANGER and not isinstance(command, frames.Auth):
            raise Refusal("unauthorized", "The first frame must carry a key")
        match command:
            case frames.Auth():
                await self._sign_in(command.key)
                self.ack(ref)
            case Request():
                await self.ask(command, ref)
            case frames.Subscribe() if command.case_id == EVERY_CASE:
                self.ack(ref, EVERY_CASE)
                subscription.subscribe(EVERY_CASE, command.after)
            case frames.Subscribe():
                closed_at = await service.closed_at(caller, command.case_id)
                self.ack(ref, command.case_id)
                subscription.subscribe(command.case_id, command.after or 0, closed_at)
            case frames.Unsubscribe():
                subscription.unsubscribe(command.case_id)
                self.ack(ref, command.case_id)
            case frames.Cancel():
                await service.cancel(caller, command.case_id)
                self.ack(ref, command.case_id)
            case frames.Approval():
                response = await human_decisions.approve(
                    service, caller, command.approval_id, command
                )
                self.ack(ref, response.case_id)
            case _:
                assert_never(command)

    def on_sent(self, delivery: Delivery) -> None:
        """The client has been sent this event."""

    async def ask(self, request: Request, ref: frames.Ref) -> str:
        service, caller = self._service, self._subscription.caller
        case_id, after = await service.ask(caller, request)
        closed_at = None if after else await service.closed_at(caller, case_id)
        self.ack(ref, case_id)
        self._subscription.subscribe(case_id, after, closed_at)
        return case_id

    def ack(self, ref: frames.Ref, case_id: str | None = None) -> None:
        self._subscription.say(frames.Ack(ref=ref, case_id=case_id).model_dump_json())

    async def _send(self) -> None:
        async for item in self._subscription:
            if isinstance(item, str):
                await self._websocket.send_text(item)
            else:
                await self._websocket.send_text(item.json)
                self.on_sent(item)
        assert self._subscription.ending
        await self._websocket.close(self._subscription.ending, _REASONS[self._subscription.ending])

    async def _listen(self) -> None:
        """Frames are served one at a time, which keeps a conversation's turns in order."""
        timer = asyncio.get_running_loop().call_later(_SIGN_IN_S, self._close_if_not_signed_in)
        try:
            while (message := await self._websocket.receive())["type"] == "websocket.receive":
                if self._subscription.ending:
                    continue
                self._ref = None
                try:
                    if (data := message.get("bytes")) is not None:
                        await self.on_bytes(data)
                    else:
                        await self._on_text(message["text"].encode())
                except Refusal as refusal:
                    self._close_if_not_signed_in()
                    telemetry.REFUSALS.labels(refusal.code).inc()
                    self._refuse(refusal)
                except BUS_FAULTS as fault:
                    self._refuse(refusal_for(fault))
        finally:
            timer.cancel()

    async def _on_text(self, text: bytes) -> None:
        fields = read_fields(text)
        self._ref = frames.take_ref(fields)
        await self.on_frame(fields, self._ref)

    def _refuse(self, refusal: Refusal) -> None:
        self._subscription.say(
            frames.Refused(ref=self._ref, error=refusal.problem).model_dump_json()
        )

    async def _sign_in(self, secret: str | None) -> None:
        try:
            self._subscription.caller = await self._service.api_keys.identify(secret)
        except Refusal as refusal:
            telemetry.REFUSALS.labels(refusal.code).inc()
            self._subscription.end(Ending.BAD_KEY)
        except BUS_FAULTS:
            self._subscription.end(Ending.TRY_AGAIN)

    async def _resume(self, cookie: str) -> None:
        """With the cookie of a session that has ended, the first frame may still bring a key."""
        try:
            with suppress(Refusal):
                self._subscription.caller = await self._service.sessions.identify(cookie)
        except BUS_FAULTS:
            self._subscription.end(Ending.TRY_AGAIN)

    def _close_if_not_signed_in(self) -> None:
        if self._subscription.caller is STRANGER:
            self._subscription.end(Ending.BAD_KEY)


async def accept_if_room(websocket: WebSocket, service: CaseService) -> bool:
    """With no room, the socket is opened only to be closed with the reason."""
    await websocket.accept()
    try:
        service.check_room_for_stream()
    except Refusal as refusal:
        telemetry.REFUSALS.labels(refusal.code).inc()
        await websocket.close(Ending.TRY_AGAIN, str(refusal))
        return False
    return True
