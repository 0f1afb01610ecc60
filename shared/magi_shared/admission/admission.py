"""The one way in for a request, whether it came through the gateway or over NATS."""

from typing import NamedTuple

import structlog

from magi_shared.admission.capacity import Capacity
from magi_shared.admission.council_drafts import on_trial
from magi_shared.admission.daily_caps import DailyCaps
from magi_shared.admission.model_check import check_model
from magi_shared.admission.redacting import redacted
from magi_shared.admission.reviews import with_review_begun
from magi_shared.bus.faults import BUS_FAULTS, is_too_large
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.later_keys import later_keys, require_known
from magi_shared.contract.request import Request
from magi_shared.domain import local_speed
from magi_shared.domain.case_state import CaseState, Claim, Link, Outcome, Route, Tombstone
from magi_shared.settings import Settings
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus


class Admitted(NamedTuple):
    case_id: str
    events_after: int
    """No event of the case has a sequence as low as this."""


class Admission:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._settings = bus, settings
        self.capacity = Capacity(bus, settings)
        self.caps = DailyCaps(bus)

    async def admit(
        self,
        request: Request,
        owner: str,
        key_id: str | None = None,
        *,
        daily_usd: float | None = None,
        parent: Link | None = None,
        route: Route | None = None,
        candidate: Council | None = None,
    ) -> Admitted:
        """Store a request, find that it is stored already, or raise a `Refusal`.

        A `candidate` sits in place of the council that the request names.
        """
        case_id = request.case_id or self._bus.new_case_id()
        # Kept beside the request, where a service that does not know of it can ignore it.
        unwatched, request = not request.stream, request.model_copy(update={"stream": True})
        claim = Claim(
            case_id=case_id,
            owner=owner,
            key_id=key_id,
            daily_usd=daily_usd,
            conversation_id=request.conversation_id or case_id,
            request=request.model_copy(update={"case_id": case_id}),
            request_sha256=request.sha256(),
            parent=parent,
            route=route,
            unwatched=unwatched,
            needs=frozenset(later_keys("request", request)),
        )
        try:
            await self.capacity.check_room()
            claim = await self._with_council(claim, request, candidate)
            self.capacity.check_queues(claim)
            await self._check_models(claim, request)
            await self._check_task(claim, request)
            await self._check_ruling(claim)
            if request.review:
                claim = await with_review_begun(claim, self._bus, await self._slow_seats(claim))
            assert claim.request
            attached = claim.request.attachments
            attached_bytes = await self._bus.attachments.size(owner, attached)
            if not (request.review or "deadline_s" in request.model_fields_set):
                claim = await self._allow_for_slow_models(claim, attached_bytes)
            if daily_usd and not (request.case_id and await self._bus.cases.latest_state(case_id)):
                await self.caps.reserve(claim, attached_bytes)
            await self._bus.attachments.hold(case_id, attached)
        except Refusal:
            # A repeat gets its stored case even when a new one would be refused.
            if not (request.case_id and await self._bus.cases.latest_state(case_id)):
                raise
        else:
            if seq := await self._store(claim):
                await self._bus.conversations.join(claim)
                self.capacity.count_one(claim)
                self._log(claim)
                return Admitted(case_id, seq)
        match await self._bus.cases.latest_state(case_id):
            case StoredState(_, earlier) if _is_repeat(claim, earlier):
                return Admitted(case_id, 0)
            case StoredState(deleted_at, Tombstone() as earlier) if earlier.owner == owner:
                # It may have taken hold of attachments.
                await self._bus.cases.erase(earlier, deleted_at)
                raise Refusal("conflict", f"Case {case_id} was deleted, and its id is spent")
        raise Refusal("conflict", f"The id {case_id} belongs to a different request")

    async def _store(self, claim: Claim) -> int | None:
        try:
            return await self._bus.cases.append_state(claim)
        except BUS_FAULTS as fault:
            if is_too_large(fault):
                raise Refusal(
                    "too_large", "The request is too large for this NATS server"
                ) from None
            raise

    def _log(self, claim: Claim) -> None:
        request = claim.request
        assert request
        shown = {"question": request.question} if self._settings.log_questions else {}
        structlog.get_logger().info(
            "request stored", case_id=claim.case_id, owner=claim.owner, mode=request.mode, **shown
        )

    async def _with_council(
        self, claim: Claim, request: Request, candidate: Council | None
    ) -> Claim:
        if request.mode not in ("judge", "auto"):
            return claim
        if candidate:
            council = on_trial(candidate.adjusted_for(request))
        else:
            council = (await self._bus.councils.named(request.council)).adjusted_for(request)
        # As it applies, so that a client can send the request from `case_opened` again.
        applied = {"case_id": claim.case_id, "rule": council.rule, "on_split": council.on_split}
        require_known(council.needs)
        request, needs = request.model_copy(update=applied), claim.needs | council.needs
        if council.redact:
            request = await redacted(request, claim.owner, self._bus.attachments)
        return claim.amended(council=council, request=request, needs=needs)

    async def _slow_seats(self, claim: Claim) -> int:
        assert claim.request
        request, slow_seats = claim.request, 0
        for seat in claim.seats:
            if card := await self._bus.agents.card(seat.agent):
                model = request.model_for(seat.agent) or seat.model or card.model
                slow_seats += model in card.slow_models or model.startswith("local:")
        return slow_seats

    async def _allow_for_slow_models(self, claim: Claim, attached_bytes: int) -> Claim:
        request = claim.request
        assert request
        if not (slow_seats := await self._slow_seats(claim)):
            return claim
        seconds = local_speed.deadline_s(len(request.content()) + attached_bytes, slow_seats)
        return claim.amended(request=request.model_copy(update={"deadline_s": seconds}))

    async def _check_task(self, claim: Claim, request: Request) -> None:
        if request.mode != "task":
            return
        if not await self._bus.agents.card(agent := claim.seats[0].agent):
            known = ", ".join(card.name.lower() for card in await self._bus.agents.cards())
            message = f"No agent {agent.lower()} has started. There are: {known or 'none yet'}"
            raise Refusal("invalid_request" if known else "unavailable", message)
        if request.snapshot:
            source = request.snapshot.partition("@")[0]
            match await self._bus.cases.latest_state(source):
                case StoredState(_, Claim(owner=claim.owner) | Outcome(owner=claim.owner)):
                    return
            raise Refusal("not_found", f"You have no task {source} to take a snapshot of")

    async def _check_models(self, claim: Claim, request: Request) -> None:
        for seat in claim.seats:
            if card := await self._bus.agents.card(seat.agent):
                check_model(request, seat, card.models, fallback=card.fallback)
            elif model := request.model_for(seat.agent):
                raise Refusal("unavailable", f"{seat.agent} has not started, so {model} is unknown")

    async def _check_ruling(self, claim: Claim) -> None:
        """A ruling that is still to come counts here. The gatekeeper looks again when it has."""
        if lack := await self._bus.conversations.lack_of_ruling(claim):
            raise Refusal("invalid_request", lack.message)


def _is_repeat(claim: Claim, earlier: CaseState) -> bool:
    if isinstance(earlier, Tombstone) or earlier.owner != claim.owner:
        return False
    if claim.parent and claim.parent != earlier.parent:
        return False
    if _was_ruled_by_median(earlier) and claim.council.rule == "majority" and claim.council.ordered:
        return (
            False  # A request's hash leaves out `rule: majority`, though here it is the stricter.
        )
    stored = earlier.result if isinstance(earlier, Outcome) else earlier
    return stored.request_sha256 == claim.request_sha256


def _was_ruled_by_median(state: Claim | Outcome) -> bool:
    final = state.result.final if isinstance(state, Outcome) else None
    council = state.council if isinstance(state, Claim) else final and final.council
    return bool(council and council.rule == "median")
