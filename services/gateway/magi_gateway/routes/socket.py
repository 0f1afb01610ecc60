"""`/ws`: many cases on one socket, one JSON object a frame."""

import asyncio
from contextlib import suppress
from typing import assert_never

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from magi_gateway import deciding, frames
from magi_gateway.caller import STRANGER
from magi_gateway.errors import BUS_DOWN
from magi_gateway.feed import Ending, Feed
from magi_gateway.office import Office
from magi_gateway.routes.given import TheOffice, bearer
from magi_gateway.tail import EVERY_CASE
from magi_shared import telemetry
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, read_fields
from magi_shared.service.jobs import cancel

router = APIRouter()

_SIGN_IN_S = 10
_REASONS = {
    Ending.BAD_KEY: "The API key is missing, unknown or revoked",
    Ending.RESTARTING: "The gateway is stopping: reconnect and resume",
    Ending.TRY_AGAIN: "Too far behind: reconnect and resume",
}


@router.websocket("/ws")
async def socket(websocket: WebSocket, office: TheOffice) -> None:
    with suppress(WebSocketDisconnect):
        await websocket.accept()
        try:
            office.check_room_for_feed()
        except Refusal as refusal:
            telemetry.REFUSALS.labels(refusal.code).inc()
            await websocket.close(Ending.TRY_AGAIN, str(refusal))
            return
        with office.feed(STRANGER) as feed:
            await _Session(websocket, office, feed).run()


class _Session:
    def __init__(self, websocket: WebSocket, office: Office, feed: Feed) -> None:
        self._websocket, self._office, self._feed = websocket, office, feed

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._speak())]
        try:
            for done in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                done.result()
        finally:
            await cancel(*tasks)

    async def _speak(self) -> None:
        async for item in self._feed:
            await self._websocket.send_text(item if isinstance(item, str) else item.json)
        assert self._feed.ending
        await self._websocket.close(self._feed.ending, _REASONS[self._feed.ending])

    async def _listen(self) -> None:
        """Frames are served one at a time, which keeps a conversation's turns in order."""
        secret = bearer(self._websocket)
        if secret or not self._office.keyring.required:
            await self._sign_in(secret)
        timer = asyncio.get_running_loop().call_later(_SIGN_IN_S, self._turn_out_stranger)
        try:
            while (message := await self._websocket.receive())["type"] == "websocket.receive":
                if not self._feed.ending:
                    await self._serve(message.get("bytes") or (message.get("text") or "").encode())
        finally:
            timer.cancel()

    async def _serve(self, frame: bytes) -> None:
        ref = None
        try:
            fields = read_fields(frame)
            ref = frames.take_ref(fields)
            await self._obey(frames.to_command(fields), ref)
        except Refusal as refusal:
            self._turn_out_stranger()
            telemetry.REFUSALS.labels(refusal.code).inc()
            self._feed.say(frames.Refused(ref=ref, error=refusal.problem).model_dump_json())
        except BUS_FAULTS:
            self._feed.say(frames.Refused(ref=ref, error=BUS_DOWN.problem).model_dump_json())

    async def _obey(self, command: frames.Command, ref: frames.Ref) -> None:
        office, feed, caller = self._office, self._feed, self._feed.caller

        def ack(case_id: str | None) -> None:
            feed.say(frames.Ack(ref=ref, case_id=case_id).model_dump_json())

        if caller is STRANGER and not isinstance(command, frames.Auth):
            raise Refusal("unauthorized", "The first frame must carry a key")
        match command:
            case frames.Auth():
                await self._sign_in(command.key)
                ack(None)
            case Request():
                case_id, after = await office.ask(caller, command)
                closed_at = None if after else await office.closed_at(caller, case_id)
                ack(case_id)
                feed.subscribe(case_id, after, closed_at)
            case frames.Subscribe() if command.case_id == EVERY_CASE:
                ack(EVERY_CASE)
                feed.subscribe(EVERY_CASE, command.after)
            case frames.Subscribe():
                closed_at = await office.closed_at(caller, command.case_id)
                ack(command.case_id)
                feed.subscribe(command.case_id, command.after or 0, closed_at)
            case frames.Unsubscribe():
                feed.unsubscribe(command.case_id)
                ack(command.case_id)
            case frames.Cancel():
                await office.cancel(caller, command.case_id)
                ack(command.case_id)
            case frames.Approval():
                ack((await deciding.approve(office, caller, command.approval_id, command)).case_id)
            case _:
                assert_never(command)

    async def _sign_in(self, secret: str | None) -> None:
        try:
            self._feed.caller = await self._office.keyring.identify(secret)
        except Refusal as refusal:
            telemetry.REFUSALS.labels(refusal.code).inc()
            self._feed.end(Ending.BAD_KEY)
        except BUS_FAULTS:
            self._feed.end(Ending.TRY_AGAIN)

    def _turn_out_stranger(self) -> None:
        if self._feed.caller is STRANGER:
            self._feed.end(Ending.BAD_KEY)
