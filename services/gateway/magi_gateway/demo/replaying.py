"""A service that takes no questions, and subscriptions that keep a recording's pace."""

import asyncio
from functools import partial

from starlette.requests import HTTPConnection

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.demo.playlist import Playhead, Playlist, Speed
from magi_gateway.streaming.log_reader import LogReader
from magi_gateway.streaming.subscription import Ending, Subscription
from magi_shared.admission.admission import Admitted
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import EVENT
from magi_shared.contract.request import Request
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_ONLY_A_REPLAY = (
    "This is a replay of recorded cases, which takes no questions and no changes. "
    "To ask your own, run `magi up` without --demo"
)


class PacedSubscription(Subscription):
    """A case that is followed plays beside the feed's other traffic."""

    def __init__(
        self, log_reader: LogReader, caller: Caller, max_backlog: int, pace: Speed
    ) -> None:
        super().__init__(log_reader, caller, max_backlog)
        self._pace = pace
        self._playing: dict[str, asyncio.Task[None]] = {}

    def subscribe(self, case_id: str, after: int | None, closed_at: int | None = None) -> None:
        if case_id in self._playing:
            return
        if after is not None and closed_at and after < closed_at and not self.ending:
            self._playing[case_id] = asyncio.create_task(self._play(case_id, after, closed_at))
        else:
            super().subscribe(case_id, after, closed_at)

    def unsubscribe(self, case_id: str) -> None:
        if playing := self._playing.pop(case_id, None):
            playing.cancel()
        super().unsubscribe(case_id)

    def end(self, why: Ending) -> None:
        for case_id in list(self._playing):
            self.unsubscribe(case_id)
        super().end(why)

    async def _play(self, case_id: str, after: int, closed_at: int) -> None:
        playhead = Playhead(self._pace)
        try:
            async for delivery in self._log_reader.replay(case_id, after, closed_at):
                await playhead.reach(EVENT.validate_json(delivery.json))
                self._enqueue(delivery)
        except BUS_FAULTS:
            self.end(Ending.TRY_AGAIN)
        self._playing.pop(case_id, None)


class DemoService(CaseService):
    demo = True

    def __init__(self, bus: Bus, settings: Settings, playlist: Playlist) -> None:
        super().__init__(bus, settings, None)
        self.playlist = playlist
        self.subscription_kind = partial(PacedSubscription, pace=playlist.pace)

    async def ask(self, caller: Caller, request: Request) -> Admitted:
        raise Refusal("forbidden", _ONLY_A_REPLAY)


async def read_only(connection: HTTPConnection) -> None:
    """One visitor must not delete a recording, or lock the others out with a key."""
    chats = connection.url.path.startswith("/api/chat")
    if not chats and connection.scope.get("method", "GET") not in ("GET", "HEAD"):
        raise Refusal("forbidden", _ONLY_A_REPLAY)
