"""What middleware and tools see of the work in hand."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from magi_persona.runtime.checkpoint_store import CheckpointStore
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.seat_context import SeatContext
from magi_persona.runtime.thread import Thread
from magi_persona.runtime.tool import Tool
from magi_shared.contract.events import Report, ReportType
from magi_shared.contract.request import Request
from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import Call, Json
from magi_shared.stores.case_files import CaseFiles

S = TypeVar("S", bound=BaseModel)

_OWN = "own:"


class OwnState(BaseModel):
    """State that a task which starts from a snapshot does not take over."""


@dataclass
class Run:
    seat: SeatContext
    brief: Call
    """The call that starts the work, before middleware adds its prompts and tools."""
    middleware: Sequence[Middleware]
    tools: Mapping[str, Tool]
    thread: Thread
    checkpoints: CheckpointStore | None
    subagent_id: str | None = None
    depth: int = 0
    only_files: tuple[str, ...] | None = None
    """The files and folders that a sub-agent was confined to."""
    announced: set[tuple[str, str]] = field(default_factory=set)
    """This step's tool events that are in the log, by type and id."""
    file_turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _states: dict[str, BaseModel] = field(default_factory=dict)

    @property
    def case_id(self) -> str:
        return self.seat.claim.case_id

    @property
    def agent(self) -> str:
        return self.seat.writer.speaker["agent"]

    @property
    def request(self) -> Request:
        assert self.seat.claim.request
        return self.seat.claim.request

    @property
    def goal(self) -> str:
        return self.brief.messages[-1].content

    @property
    def step(self) -> int:
        """How many times the model has answered in this thread."""
        return self.thread.step

    @property
    def usage(self) -> Usage:
        """Of the whole seat, sub-agents included."""
        return self.seat.writer.usage

    @cached_property
    def files(self) -> CaseFiles:
        """Outside a task each seat has files of its own, so that none reads another's words."""
        own = None if self.seat.claim.mode == "task" else self.seat.writer.speaker["seat"]
        return CaseFiles(self.seat.bus, self.case_id, own)

    # The names by which released tools reach these.
    post = property(attrgetter("seat"))
    shelf = property(attrgetter("files"))

    def state(self, kind: type[S]) -> S:
        """This thread's one `kind`, to change in place. Checkpoints keep it by class name."""
        name = _OWN * issubclass(kind, OwnState) + kind.__name__
        if not isinstance(state := self._states.get(name), kind):
            state = self._states[name] = kind.model_validate(self.thread.state.get(name, {}))
        return state

    def inherit(self, state: Mapping[str, Json]) -> None:
        self.thread.state = {k: v for k, v in state.items() if not k.startswith(_OWN)}
        self._states.clear()

    def tell(self, text: str) -> None:
        """Say something to the model before its next step, and so make it take one."""
        self.thread.told.append(text)

    def report(self, type: ReportType, data: object) -> None:
        """Tell the user, by an event."""
        writer = self.seat.writer
        plain = to_jsonable_python(data)
        writer.add(Report(**writer.speaker, type=type, data=plain, subagent_id=self.subagent_id))

    async def ask(self, call: Call) -> str:
        """A call to the agent's model on the side. It is paid for, and neither shown nor kept."""
        return (await self.seat.caller.aside().call(call)).text

    async def save(self) -> None:
        if self.checkpoints:
            # First, so that a crash may repeat an event but cannot lose one.
            await self.seat.writer.flush()
            for name, state in self._states.items():
                self.thread.state[name] = state.model_dump(mode="json")
            await self.checkpoints.save(self.thread)
