"""Request and reply with the recorder: both ends."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import NoRespondersError
from pydantic import BaseModel
from pydantic_core import from_json

from magi_shared.contract.errors import Refusal
from magi_shared.contract.history import Page, Progress, Query, Unanswered

M = TypeVar("M", bound=BaseModel)

CASES = "magi.query.cases"
PROGRESS = "magi.query.progress"
REBUILD = "magi.query.rebuild"

TIMEOUT_S = 20
_UNHARMED = "Decisions go on, and a case can still be opened by its id"


class Recorder:
    def __init__(self, nats: Client) -> None:
        self._nats = nats

    async def cases(self, query: Query) -> Page:
        # Unused filters stay out, so that an older recorder can answer a newer gateway.
        return await self._ask(CASES, query.model_dump_json(exclude_defaults=True), Page)

    async def progress(self) -> Progress:
        return await self._ask(PROGRESS, "", Progress)

    async def rebuild(self) -> Progress:
        return await self._ask(REBUILD, "", Progress)

    async def _ask(self, subject: str, body: str, kind: type[M]) -> M:
        if not self._nats.is_connected:
            raise Refusal("unavailable", "The gateway has no connection to NATS", retry_after_s=1)
        try:
            reply = from_json((await self._nats.request(subject, body.encode(), TIMEOUT_S)).data)
        except NoRespondersError:
            raise Refusal("unavailable", f"The recorder is not running. {_UNHARMED}") from None
        except TimeoutError:
            raise Refusal("unavailable", f"The recorder did not answer. {_UNHARMED}") from None
        if "error" in reply:
            refused = Unanswered.model_validate(reply)
            raise Refusal("unavailable", refused.error.message, refused.retry_after_s)
        return kind.model_validate(reply)


def replying(answer: Callable[[bytes], Awaitable[BaseModel]]) -> Callable[[Msg], Awaitable[None]]:
    async def reply(message: Msg) -> None:
        try:
            said = await answer(message.data)
        except Refusal as refusal:
            said = Unanswered(error=refusal.problem, retry_after_s=refusal.retry_after_s)
        await message.respond(said.model_dump_json().encode())

    return reply
