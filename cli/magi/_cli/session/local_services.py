"""Finding or starting a gateway that can hear one request, and keep it if it has to wait."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress

from magi._cli.session.connect import COUNCIL, Gateway, connect, find_running
from magi._client import Client
from magi._connection import Connection
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.events import CaseOpened
from magi_shared.contract.request import Request
from magi_shared.contract.seats import Seat
from magi_shared.domain.case_state import Claim
from magi_shared.settings import Settings

EVERY_SERVICE = (*COUNCIL, "recorder")
"""Specialists look things up in the record."""


@asynccontextmanager
async def connect_for(
    settings: Settings, request: Request, *, own_files: bool = False
) -> AsyncIterator[Gateway]:
    """`own_files` says that --agents or --councils was given."""
    needs_history, works = True, request.mode in ("task", "auto")
    if await is_alone(settings, own_files):
        from magi_gatekeeper.council_files import load_councils

        councils = load_councils(settings.councils)
        seats = seats_for(request, councils)
        has_tools = _check_seats(settings, request, seats)
        if not (works or settings.chosen_model()) and all(seat.model for seat in seats):
            # Else the agents would first download the tiny model, which no seat is going to use.
            settings = settings.model_copy(update={"model": seats[0].model})
        on_split = request.on_split, council_of(request, councils).on_split
        # Only a closed case outlives a scratch store, so one that may wait takes the data folder.
        may_wait = has_tools or works or "human" in on_split
        refers = request.conversation_id or request.case_id or request.attachments
        needs_history = may_wait or bool(refers)
    services = EVERY_SERVICE if works else COUNCIL
    async with connect(
        with_lasting_url(settings), services, needs_history=needs_history
    ) as gateway:
        yield gateway


@asynccontextmanager
async def connect_for_case(
    settings: Settings, case_id: str, *, own_files: bool = False
) -> AsyncIterator[Gateway]:
    """For a stored case. Agents that could only fail it are not started."""
    if await is_alone(settings, own_files):
        async with connect(settings) as gateway:
            await _check_stored(gateway.client, settings, case_id)
    async with connect(with_lasting_url(settings), EVERY_SERVICE) as gateway:
        yield gateway


def with_lasting_url(settings: Settings) -> Settings:
    """A command's own services end with it, so a waiting case links to where `magi up` will be."""
    later = settings.public_url or f"http://127.0.0.1:{settings.port or 8000}"
    return settings.model_copy(update={"public_url": later})


async def councils_at(api: Connection) -> list[Council]:
    listed = (await api.request("GET", "councils")).json()["councils"]
    return [Council.model_validate(council) for council in listed]


def seats_for(request: Request, councils: list[Council]) -> tuple[Seat, ...]:
    """In auto mode, those of the council that it may be routed to."""
    council = council_of(request, councils)
    blank = Claim(case_id="", owner="", conversation_id="", request_sha256="", request=None)
    return blank.amended(request=request, council=council).seats or council.seats


def council_of(request: Request, councils: list[Council]) -> Council:
    for council in councils:
        if council.name == request.council:
            return council
    known = ", ".join(council.name for council in councils)
    message = f"There is no council {quote(request.council)}. Choose from {known}"
    raise Refusal("invalid_request", message)


async def is_alone(settings: Settings, own_files: bool) -> bool:
    found = await find_running(settings, lasting=True)
    if found and own_files:
        message = "A server is running, and --agents and --councils cannot change it"
        raise Refusal("invalid_request", message)
    return not found


async def _check_stored(client: Client, settings: Settings, case_id: str) -> None:
    if (await client.result(case_id)).status not in ("running", "waiting"):
        return
    # A case that no gatekeeper has opened yet has no first event.
    with suppress(TimeoutError):
        async with asyncio.timeout(2), aclosing(client.events(case_id)) as events:
            opened = CaseOpened.model_validate((await anext(events)).model_dump())
        if opened.request:
            _check_seats(settings, opened.request, opened.seats)


def _check_seats(settings: Settings, request: Request, seats: Sequence[Seat]) -> bool:
    """Each must have an agent, and a model fit for the request. Gives whether any has tools."""
    from magi._runtime.services import require_model
    from magi_persona.config.agent_files import load_agents

    agents = load_agents(settings.agents, [seat.agent for seat in seats])
    beyond_the_tiny_model = {
        "for a review": request.review,
        "with --context": request.context_text,
        "with --attach": request.attachments,
        "with options or a rubric": request.terms(),
        f"in {request.mode} mode": request.mode in ("task", "auto"),
    }
    where = next((where for where, applies in beyond_the_tiny_model.items() if applies), None)
    if where and (unseated := [seat.agent for seat in seats if not seat.model]):
        require_model(settings, where, unseated)
    return any(agent.own_tools or agent.mcp_servers for agent in agents)
