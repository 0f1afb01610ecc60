"""Putting one request to the council from the terminal, and watching it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from magi._cli.session.connect import Gateway
from magi._cli.session.follow import WaitPolicy, follow
from magi._cli.session.local_services import councils_at, seats_for
from magi._cli.views.loading import show_loading
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import tell
from magi._connection import MagiError
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, new_id, to_request
from magi_shared.contract.result import Result
from magi_shared.contract.seats import COUNCIL
from magi_shared.settings import Settings

_GRACE_S = 2


async def submit_and_follow(
    gateway: Gateway, settings: Settings, request: Request, screen: Screen, wait_policy: WaitPolicy
) -> Result:
    """If this is cancelled, so is the case."""
    case_id = request.case_id or new_id()
    if not screen.is_live:
        request = request.model_copy(update={"stream": False})
    async with cancelled_with_us(gateway, case_id, unless_waiting=wait_policy.keeps_waiting):
        await submit(gateway, settings, request, case_id)
        await show_loading(gateway.api)
        return await follow(gateway, settings, case_id, screen, wait_policy)


async def submit(gateway: Gateway, settings: Settings, request: Request, case_id: str) -> None:
    fields = request.model_dump(exclude_unset=True) | {"case_id": case_id}
    if settings.model and not gateway.own:
        fields |= await on_model(gateway, fields, settings.model)
    await gateway.client.submit(**fields)


@asynccontextmanager
async def cancelled_with_us(
    gateway: Gateway, case_id: str, *, unless_waiting: bool = False
) -> AsyncIterator[None]:
    """Cancels the case if the block is cancelled."""
    try:
        yield
    except asyncio.CancelledError:
        with suppress(MagiError, TimeoutError):
            async with asyncio.timeout(_GRACE_S):
                if unless_waiting and (await gateway.client.result(case_id)).waiting:
                    tell(f"Case {case_id} still waits for a person.")
                else:
                    await gateway.client.cancel(case_id)
                    await gateway.client.wait(case_id)
        raise


async def on_model(gateway: Gateway, fields: dict[str, Any], model: str) -> dict[str, Any]:
    """Ask a running server to use `model`. It refuses one that it does not allow.

    A request can change only the three personas of the default council. Any other seat must be
    on that model already, unless its council gives it one of its own.
    """
    request = to_request({"question": "?"} | fields)
    seats = seats_for(request, await councils_at(gateway.api))
    agents = {seat.agent for seat in seats if not seat.model}
    changed = agents & {seat.agent for seat in COUNCIL}
    if request.council != "default" or request.mode in ("task", "auto"):
        changed = set()
    if fixed := agents - changed:
        for card in (await gateway.api.request("GET", "agents")).json()["agents"]:
            if card["name"] in fixed and card["model"] != model:
                message = f"This server runs {card['name']} on {card['model']}, and not on {model}"
                raise Refusal("invalid_request", message)
    own = fields.get("agent_configs", {})
    chosen = {name: {"model_id": model} | own.get(name, {}) for name in map(str.lower, changed)}
    return {"agent_configs": own | chosen} if chosen else {}
