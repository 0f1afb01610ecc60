"""`/ws`, and `/ws/voice`, which also hears and speaks."""

from fastapi import APIRouter, WebSocket

from magi_gateway.routes.dependencies import TheCaller, TheOffice, bearer
from magi_gateway.voice import engines
from magi_gateway.voice.session import MAX_SECONDS, Talk
from magi_gateway.websocket.session import Session
from magi_shared.contract.base import Frozen

router = APIRouter()


class Voice(Frozen):
    available: bool
    max_seconds: int = MAX_SECONDS


@router.websocket("/ws")
async def socket(websocket: WebSocket, office: TheOffice) -> None:
    await Session.serve(websocket, office, bearer(websocket))


@router.websocket("/ws/voice")
async def talk(websocket: WebSocket, office: TheOffice) -> None:
    await Talk.serve(websocket, office, bearer(websocket))


@router.get("/api/v1/voice", tags=["catalogue"])
async def voice(office: TheOffice, _: TheCaller) -> Voice:
    """Whether `/ws/voice` can hear and speak."""
    return Voice(available=engines.installed() and not office.demo)
