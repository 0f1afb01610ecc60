"""Following a case from the terminal until it closes, or waits for a person who is not here."""

import asyncio
import signal
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime

from magi._cli.session import prompts
from magi._cli.session.connect import Gateway
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import complain, err, tell
from magi._cli.views.vote_view import fields_of, why_waiting
from magi._cli.views.waiting import card
from magi._client import Event
from magi._connection import MagiError
from magi_shared.contract.pending import Pending
from magi_shared.contract.result import Result, Wait
from magi_shared.jobs import cancel
from magi_shared.settings import Settings


@dataclass(frozen=True)
class WaitPolicy:
    """What a command does when its case waits for a person."""

    stays: bool = False
    """Else it leaves, with the result so far."""
    prompts: bool = False
    """The person at the terminal is asked first."""
    keeps_waiting: bool = True
    """Ctrl-C does not cancel a case that is already in a person's hands."""
    resumed_at: datetime | None = None
    """When this command resumed the task. An earlier pause is over, whatever the log says yet."""


async def follow(
    gateway: Gateway, settings: Settings, case_id: str, screen: Screen, wait_policy: WaitPolicy
) -> Result:
    following = _Following(gateway, settings, screen, wait_policy)
    with screen.drawing():
        ending = await following.until_done(case_id, shown=True)
    if isinstance(ending, Result):
        return ending
    result = await gateway.client.result(case_id)
    if result.status not in ("running", "waiting"):
        return result
    following.direct(result, ending)
    # What waits may be a case that this one opened.
    return result.model_copy(update={"status": "waiting", "waiting": ending.wait})


@dataclass(frozen=True)
class _Held:
    case_id: str
    wait: Wait
    pending: list[Pending]


class _Following:
    def __init__(
        self, gateway: Gateway, settings: Settings, screen: Screen, wait_policy: WaitPolicy
    ) -> None:
        self._gateway, self._settings = gateway, settings
        self._screen, self._wait_policy = screen, wait_policy
        self._keyboard = asyncio.Lock()
        self._told: set[str] = set()
        self._may_be_paused = wait_policy.resumed_at is None

    async def until_done(self, case_id: str, *, shown: bool) -> Result | _Held:
        """Each wait is attended to on the side, since it may be answered elsewhere meanwhile."""
        ending: asyncio.Future[Result | _Held] = asyncio.get_running_loop().create_future()
        waits: dict[str | None, asyncio.Task[_Held | None]] = {}

        def settle(task: asyncio.Task[Result | _Held | None]) -> None:
            if task.cancelled():
                return
            if (fault := task.exception()) and not ending.done():
                ending.set_exception(fault)
            elif not ending.done() and (found := task.result()):
                ending.set_result(found)

        async def read() -> Result | None:
            async with aclosing(self._gateway.client.events(case_id)) as events:
                async for event in events:
                    seat = fields_of(event).get("seat")
                    if event.type == "resumed" and seat in waits:
                        await cancel(waits.pop(seat))
                    if shown:
                        self._screen.show(event)
                    if self._begins_a_wait(event):
                        waits[seat] = asyncio.create_task(self._attend(event))
                        waits[seat].add_done_callback(settle)
            return event.result

        reading = asyncio.create_task(read())
        reading.add_done_callback(settle)
        try:
            return await ending
        finally:
            await cancel(reading, *waits.values())

    def _begins_a_wait(self, event: Event) -> bool:
        fields, resumed_at = fields_of(event), self._wait_policy.resumed_at
        if event.type == "steer" and fields["action"] == "pause" and resumed_at:
            self._may_be_paused = event.ts > resumed_at
        waits = event.type in ("waiting", "consulting")
        return waits and (fields["reason"] != "paused" or self._may_be_paused)

    async def _attend(self, event: Event) -> _Held | None:
        api, fields = self._gateway.api, fields_of(event)
        if event.type == "consulting":
            return await self._look_into(event.case_id, fields["ids"])
        pending = await prompts.waiting(api, case_id=event.case_id)
        pending = [each for each in pending if each.id in fields["ids"] or not fields["seat"]]
        wait = Wait(reason=fields["reason"], url=fields["url"])
        if not pending and not await self._is_unlisted(event.case_id, wait):
            return None
        # The seat goes on after one answer, and then waits again for the rest.
        if pending and await self._answered_here(pending[0]):
            return None
        held = _Held(event.case_id, wait, pending)
        if not self._wait_policy.stays:
            return held
        async with self._keyboard:
            with self._screen.aside():
                self.direct(None, held)
        return None

    async def _is_unlisted(self, case_id: str, wait: Wait) -> bool:
        """It still waits, though for nothing that a person could answer."""
        if wait.reason not in ("paused", "browser"):
            return False
        now = (await self._gateway.client.result(case_id)).waiting
        return now is not None and now.reason == wait.reason

    async def _look_into(self, case_id: str, ids: list[str]) -> _Held | None:
        """A case that an agent opened may itself wait for a person."""
        linked = await prompts.waiting(self._gateway.api, case_id=case_id, kind="case")
        for each in linked:
            if each.id in ids and each.linked_case_id:
                ending = await self.until_done(each.linked_case_id, shown=False)
                if isinstance(ending, _Held):
                    return ending
        return None

    async def _answered_here(self, pending: Pending) -> bool:
        if not (self._wait_policy.prompts and pending.kind in prompts.AT_THE_PROMPT):
            return False
        async with self._keyboard:
            with self._screen.aside():
                try:
                    return await prompts.ask_person(self._gateway, pending)
                except prompts.Interrupted:
                    signal.raise_signal(signal.SIGINT)
                    return True
                except MagiError as refusal:
                    complain(str(refusal))
                    return refusal.code == "conflict"

    def direct(self, left: Result | None, held: _Held) -> None:
        """Say where to act. `left` is the case, if the command is leaving it."""
        settings, alone = self._settings, self._gateway.own
        if (ids := {each.id for each in held.pending}) and ids <= self._told and not left:
            return
        self._told |= ids
        for each in held.pending:
            if each.tool_use_id and not self._wait_policy.prompts:
                err.print(card(each))
        lines = [line for each in held.pending for line in prompts.commands_for(each, settings)]
        if held.wait.reason == "paused":
            lines.append(
                prompts.command(settings, "task", "resume", held.case_id, runs_agents=True)
            )
        if not alone or left:
            lines.append(prompts.page(held.wait.url, settings) + " (after `magi up`)" * alone)
        tell(f"Case {held.case_id} waits: {why_waiting(held.wait.reason)}. To act on it:", "yellow")
        for line in lines:
            tell(f"  {line}")
        if left and held.wait.reason != "paused":
            tell(f"To follow it from there:\n  {prompts.to_follow(left, settings)}")
