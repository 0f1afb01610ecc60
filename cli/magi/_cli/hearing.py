"""Putting one request to the council from the terminal, and watching it."""

import asyncio
from contextlib import aclosing, nullcontext, suppress
from typing import Any

from rich.live import Live

from magi._cli.board import Board, ending
from magi._cli.loading import show_loading
from magi._cli.reach import Gateway
from magi._cli.terminal import out
from magi._connection import MagiError
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, new_id
from magi_shared.contract.result import Result
from magi_shared.contract.seats import CLERK, COUNCIL


async def hear(gateway: Gateway, request: Request, model: str | None, *, quiet: bool) -> Result:
    """If this is cancelled, so is the case."""
    fields = request.model_dump(exclude_unset=True)
    if model and not gateway.own:
        fields |= await on_model(gateway, fields, model)
    case_id = fields["case_id"] = request.case_id or new_id()
    try:
        await gateway.client.submit(**fields)
        await show_loading(gateway.api)
        return await (gateway.client.wait(case_id) if quiet else _watch(gateway, case_id))
    except asyncio.CancelledError:
        with suppress(MagiError, TimeoutError):
            async with asyncio.timeout(2):
                await gateway.client.cancel(case_id)
                await gateway.client.wait(case_id)
        raise


async def _watch(gateway: Gateway, case_id: str) -> Result:
    board = Board()
    screen = Live(board, console=out, transient=True, refresh_per_second=10)
    with screen if out.is_terminal else nullcontext():
        async with aclosing(gateway.client.events(case_id)) as events:
            async for event in events:
                board.follow(event)
    assert event.result
    board.live = False
    out.print(board, ending(event.result))
    return event.result


async def on_model(gateway: Gateway, fields: dict[str, Any], model: str) -> dict[str, Any]:
    """Ask a running server to use `model`. It refuses one that it does not allow."""
    if fields.get("mode") == "followup":
        cards = (await gateway.api.request("GET", "agents")).json()["agents"]
        if all(card["model"] != model for card in cards if card["name"] == CLERK.agent):
            raise Refusal("invalid_request", f"This server does not answer follow-ups on {model}")
        return {}
    own = fields.get("agent_configs", {})
    names = [seat.agent.lower() for seat in COUNCIL]
    return {"agent_configs": {name: {"model_id": model} | own.get(name, {}) for name in names}}
