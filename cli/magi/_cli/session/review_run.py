"""Staying with a review until it closes, to answer what its seats look up in the repository."""

import asyncio
from contextlib import aclosing
from typing import Any

from magi._cli.session.connect import Gateway
from magi._cli.session.follow import WaitPolicy, follow
from magi._cli.session.submit import cancelled_with_us, submit
from magi._cli.views.loading import show_loading
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import one_line, tell
from magi._cli.views.vote_view import fields_of
from magi._connection import MagiError
from magi._review.lookups import Lookups
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, new_id
from magi_shared.contract.result import Result
from magi_shared.settings import Settings


async def submit_and_serve(
    gateway: Gateway, settings: Settings, request: Request, lookups: Lookups, *, shown: bool
) -> Result:
    """If this is cancelled, so is the case."""
    case_id = new_id()
    calls: dict[tuple[str, str], Any] = {}
    async with cancelled_with_us(gateway, case_id, unless_waiting=False):
        await submit(gateway, settings, request.model_copy(update={"stream": False}), case_id)
        await show_loading(gateway.api)
        async with aclosing(gateway.client.events(case_id)) as events:
            async for event in events:
                if event.result:
                    return event.result
                match fields := fields_of(event):
                    case {"input": input, "runs_in": "browser"}:
                        calls[fields["seat"], fields["tool_use_id"]] = input
                    case {"source": "browser", "tool": tool, "input_id": id}:
                        arguments = calls.get((fields["seat"], fields["tool_use_id"]))
                        await _answer(gateway, id, lookups, tool, arguments)
                    case {"reason": reason} if event.type == "waiting" and reason != "browser":
                        break
                if shown and event.type == "verdict":
                    vote = event.data
                    said = one_line(vote["reasoning"])
                    tell(f"Round {fields['round']}, {vote['agent_name']}: {said}", "dim")
    # It waits for a person, as under a calibration policy. This says where to act.
    return await follow(gateway, settings, case_id, Screen(), WaitPolicy())


async def _answer(
    gateway: Gateway, id: str, lookups: Lookups, tool: str, arguments: object
) -> None:
    supplied: dict[str, object]
    try:
        supplied = {"output": await asyncio.to_thread(lookups.answer, tool, arguments)}
    except Refusal as refusal:
        supplied = {"output": str(refusal), "is_error": True}
    try:
        await gateway.api.request("POST", f"inputs/{id}", json=supplied)
    except MagiError as refusal:
        # The seat may have run out of time meanwhile.
        if refusal.code not in ("conflict", "not_found"):
            raise
