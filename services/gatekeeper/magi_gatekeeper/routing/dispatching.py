"""Keeping each input and todo in step with its case.

A person's word is one write, to the item. All that follows from it is done here, from the
item's latest version and its case's latest record, and is safe to do any number of times.
"""

import json
from contextlib import suppress

from nats.aio.msg import Msg
from pydantic_core import from_json

from magi_gatekeeper.routing.classification import Classification, classified
from magi_gatekeeper.routing.classifier import Classifier
from magi_shared.admission.admission import Admission
from magi_shared.bus.bucket import Bucket
from magi_shared.bus.faults import StaleRead
from magi_shared.bus.streams import KEYS
from magi_shared.contract.errors import Problem, Refusal
from magi_shared.contract.inbox import COUNCIL, Intent
from magi_shared.contract.items import STORED, Handed, Input, Item, Removed, Todo
from magi_shared.contract.keys import Key
from magi_shared.contract.request import Request, to_request
from magi_shared.contract.result import Usage, failed
from magi_shared.domain.case_state import Claim, Link, Origin, Outcome, Route, Tombstone
from magi_shared.domain.inbox import came_back, next_agent, settled
from magi_shared.domain.item_history import misrouted, withdrawn
from magi_shared.models.metering import Pay
from magi_shared.settings import Settings
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus
from magi_shared.stores.items import StoredItem
from magi_shared.stores.spending import CapSpent

_NO_MODEL = Problem(
    code="unavailable",
    message="The gatekeeper has no model to classify with. Set MAGI_MODEL or MAGI_ROUTING_MODEL",
)
_DELETED = Problem(code="not_found", message="Its case was deleted before the result was noted")


class Dispatching:
    def __init__(
        self, bus: Bus, admission: Admission, classifier: Classifier, settings: Settings
    ) -> None:
        self._bus, self._admission = bus, admission
        self._classifier, self._settings = classifier, settings

    async def classify(self, message: Msg) -> None:
        """In a queue of its own, so that a slow model holds up nothing else."""
        _, item = await self._latest(message)
        if isinstance(item, Input) and item.status == "classifying":
            table = await self._bus.agents.intents()
            text = "\n\n".join(filter(None, [item.content, item.options.get("context")]))
            classification = await self._read(text, table, await self._payer(item))
            model = self._classifier.name
            with suppress(Refusal):  # It has been cancelled and deleted meanwhile.
                await self._bus.items.change(
                    item, lambda i: classified(i, classification, table, model)
                )

    async def _payer(self, item: Input) -> Pay | None:
        claim = await self._bus.cases.last_claim(item.id) if item.key_id else None
        return self._bus.spending.payer(item.key_id, claim.daily_usd) if claim else None

    async def _read(self, text: str, table: dict[str, Intent], pay: Pay | None) -> Classification:
        """The tiny model stands in only where it does for the agents, so never in `magi serve`."""
        classifier = self._classifier
        if classifier.falls_back and not any(c.fallback for c in await self._bus.agents.cards()):
            return Classification(cause=_NO_MODEL)
        return await classifier.read(text, table, pay)

    async def on_item(self, message: Msg) -> None:
        await self._follow(await self._latest(message))

    async def on_outcome(self, message: Msg) -> None:
        if origin := from_json(message.data).get("origin"):
            await self._bus.log.require(message.metadata.sequence.stream)
            if kept := await self._bus.items.latest(*origin):
                await self._follow(kept)

    async def _latest(self, message: Msg) -> StoredItem:
        written = STORED.validate_json(message.data)
        kind = written.was if isinstance(written, Removed) else written.kind
        kept = await self._bus.items.latest(kind, written.id)
        if not kept or kept.seq < message.metadata.sequence.stream:
            raise StaleRead
        return kept

    async def _follow(self, kept: StoredItem) -> None:
        """A write to the item that loses is dropped: the one that won brings it here again."""
        seq, item = kept
        if isinstance(item, Removed):
            await self._bus.items.erase(item)
        if isinstance(item, Todo) and item.review and item.status != "open" and not item.outcome:
            await self._mark_reviewed(item)
        if isinstance(item, Handed) and item.handed_as and not item.outcome:
            try:
                revised = await self._advance(item, item.handed_as)
            except Refusal as refusal:
                if refusal.retry_after_s:
                    raise
                revised = came_back(item, refusal.problem)
            if revised:
                await self._bus.items.put(revised, after=seq)

    async def _advance(self, item: Handed, case_id: str) -> Handed | None:
        """Do what its case needs next. Gives the item's next version, once the case has ended."""
        if isinstance(item, Input) and case_id != item.id:
            await self._withdraw(item)
        match await self._bus.cases.latest_state(case_id), item:
            case StoredState(_, Outcome(result=result)), _:
                return settled(item, result)
            case StoredState(_, Tombstone()), _:
                return came_back(item, _DELETED)
            case StoredState(seq, Claim(route=None) as claim), Input():
                await self._route(seq, claim, item)
            case None, Input():
                request = to_request(item.options | {"question": item.content, "case_id": case_id})
                await self._admit(request, item, _route(item))
            case None, Todo():
                await self._hand_on(item, case_id)
        return None

    async def _withdraw(self, item: Input) -> None:
        """Stop and take back the work of an input that has been sent elsewhere.

        It is done again when the new case ends, for what a stopped agent was just then storing.
        """
        cases, items = self._bus.cases, self._bus.items
        if not (wrong := misrouted(await items.versions(item))):
            return
        for case_id in wrong:
            if await cases.latest_state(case_id):
                await cases.cancel(case_id)
        for made in withdrawn(await items.written_since(item), wrong):
            await items.remove(made)

    async def _route(self, seq: int, claim: Claim, item: Input) -> None:
        spent = Usage() + item.spent if item.spent else Usage()
        if item.status == "discarded":
            await self._bus.cases.cancel(claim.case_id)
        elif item.status in ("dispatched", "confirmed"):
            routed = claim.restarted(route=_route(item), spent=spent, notice=None)
            if claim.waiting:
                try:
                    await self._admission.caps.reserve(routed)
                except CapSpent as cap:
                    result = failed(claim.result_so_far(), cap.problem)
                    await self._bus.cases.end_early(seq, claim, result)
                    return
            if not await self._bus.cases.append_state(routed, after=seq):
                raise StaleRead
        elif item.status == "awaiting_confirmation" and not claim.waiting:
            notice = item.cause.message if item.cause else None
            asking = claim.put_to_person(
                "route", self._settings.public_url, spent=spent, notice=notice
            )
            await self._bus.cases.append_state(asking, after=seq)

    async def _mark_reviewed(self, todo: Todo) -> None:
        def marked(item: Item) -> Item:
            # This may run late or again, and must not undo a revision or a later status.
            untouched = item.updated <= (todo.answered or todo.updated)
            undecided = item.status == "proposed" and todo.status != "sent_back"
            if (
                (untouched or undecided)
                and item.status != todo.status
                and todo.status in item.statuses()
            ):
                return item.revised(todo.by, status=todo.status)
            return item

        with suppress(Refusal):
            about = await self._bus.items.owned(todo.owner, todo.about or "")
            await self._bus.items.change(about, marked)

    async def _hand_on(self, todo: Todo, case_id: str) -> None:
        about = await self._bus.items.owned(todo.owner, todo.about or "")
        agent, approved = next_agent(todo), todo.status == "approved"
        word = "approved" if approved else "sent back"
        question = f"The owner {word} the {about.kind} {about.id}: {about.title}"
        request = Request(
            question=f"{question}\n\nTheir comment: {todo.comment}" if todo.comment else question,
            mode="task",
            agent=agent,
            case_id=case_id,
        )
        route = Route(
            intent=f"{about.kind}_{todo.status}",
            mode="task",
            agent=agent,
            note=json.dumps(about.shown(), ensure_ascii=False, indent=1),
            origin=("todo", todo.id),
        )
        link = None
        if approved and todo.case_id and todo.asked_by:
            link = Link(case_id=todo.case_id, agents=(todo.asked_by,), tool_use_id=todo.id)
        await self._admit(request, todo, route, link)

    async def _admit(
        self, request: Request, item: Handed, route: Route, parent: Link | None = None
    ) -> None:
        """An item may be weeks old, so its key's cap is looked up afresh."""
        cap = None
        if item.key_id:
            key = await Bucket(self._bus.js, KEYS, Key).get(item.key_id)
            cap = (key and key.daily_usd) or self._settings.daily_usd
        await self._admission.admit(
            request, item.owner, item.key_id, daily_usd=cap, parent=parent, route=route
        )


def _route(item: Input) -> Route:
    assert item.intent
    origin: Origin = ("input", item.id)
    if item.route_to == COUNCIL:
        return Route(intent=item.intent, mode="judge", origin=origin)
    named = (f"{name}: {value}" for name, value in item.entities if value)
    note = "\n".join([f"Routed to you on {item.updated.date()} as: {item.intent}", *named])
    return Route(intent=item.intent, mode="task", agent=item.route_to, note=note, origin=origin)
