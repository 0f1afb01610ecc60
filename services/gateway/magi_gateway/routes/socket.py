"""`/ws`, and `/ws/voice`, which also hears and speaks."""

from fastapi import APIRouter, WebSocket

from magi_gateway.routes.dependencies import TheCaller, TheService, bearer, session_cookie
from magi_gateway.voice import engines
from magi_gateway.voice.session import MAX_SECONDS, VoiceSession
from magi_gateway.websocket.session import Session
from magi_shared.contract.base import Frozen

router = APIRouter()


class Voice(Frozen):
    available: bool
    max_seconds: int = MAX_SECONDS


@router.websocket("/ws")
async def socket(websocket: WebSocket, service: TheService) -> None:
    await Session.serve(websocket, service, bearer(websocket), session_cookie(websocket, service))


@router.websocket("/ws/voice")
async def talk(websocket: WebSocket, service: TheService) -> None:
    await VoiceSession.serve(
        websocket, service, bearer(websocket), session_cookie(websocket, service)
    )


@router.get("/api/v1/voice", tags=["catalogue"])
async def voice(service: TheService, _: TheCaller) -> Voice:
    """Whether `/ws/voice` can hear and speak."""
    return Voice(available=engines.installed() and not service.demo)
