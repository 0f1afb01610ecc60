"""Request and reply with the recorder: both ends."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import NoRespondersError
from pydantic import BaseModel
from pydantic_core import from_json, to_json

from magi_shared.contract import precedents, queries
from magi_shared.contract.errors import Refusal, RefusalCode
from magi_shared.contract.history import Form, Page, Progress, Query, Unanswered
from magi_shared.contract.ledger import Ledger
from magi_shared.contract.trust import Shares, SharesQuery

M = TypeVar("M", bound=BaseModel)

CASES = "magi.query.cases"
PROGRESS = "magi.query.progress"
REBUILD = "magi.query.rebuild"
ITEMS = "magi.query.items"
RULINGS = "magi.query.rulings"
FIGURES = "magi.query.figures"
HANDOFFS = "magi.query.handoffs"
ACTIVITY = "magi.query.activity"
LOADS = "magi.query.loads"
LEDGER = "magi.query.ledger"
SHARES = "magi.query.shares"
PRECEDENTS = "magi.query.precedents"
CONSULT = "magi.query.consult"
FIT = "magi.query.fit"
LEFT_OVER = "magi.query.left-over"

TIMEOUT_S = 20
_CONSULT_S, _FIT_S = 8, 600
_UNHARMED = "Decisions go on, and a case can still be opened by its id"


class RecorderClient:
    def __init__(self, nats: Client) -> None:
        self._nats = nats

    async def cases(self, query: Query) -> Page:
        # Unused filters stay out, so that an older recorder can answer a newer gateway.
        return await self._ask(CASES, query.model_dump_json(exclude_defaults=True), Page)

    async def progress(self) -> Progress:
        return await self._ask(PROGRESS, "", Progress)

    async def rebuild(self) -> Progress:
        return await self._ask(REBUILD, "", Progress)

    async def items(self, owner: str | None, wanted: queries.ItemSearch) -> queries.ItemPage:
        return await self._ask(ITEMS, _asked(owner, wanted), queries.ItemPage)

    async def rulings(self, owner: str, wanted: queries.RulingSearch) -> queries.CaseIds:
        return await self._ask(RULINGS, _asked(owner, wanted), queries.CaseIds)

    async def figures(self, owner: str) -> queries.Figures:
        return await self._ask(FIGURES, _asked(owner, Form()), queries.Figures)

    async def handoffs(
        self, owner: str | None, wanted: queries.HandoffFilters
    ) -> queries.HandoffPage:
        return await self._ask(HANDOFFS, _asked(owner, wanted), queries.HandoffPage)

    async def activity(self, owner: str | None, wanted: queries.LogFilters) -> queries.ActivityPage:
        return await self._ask(ACTIVITY, _asked(owner, wanted), queries.ActivityPage)

    async def loads(self, owner: str | None) -> queries.Loads:
        return await self._ask(LOADS, _asked(owner, Form()), queries.Loads)

    async def ledger(self, owner: str | None, wanted: queries.Period) -> Ledger:
        return await self._ask(LEDGER, _asked(owner, wanted), Ledger)

    async def shares(self, query: SharesQuery) -> Shares:
        return await self._ask(SHARES, query.model_dump_json(), Shares)

    async def precedent_page(self, search: precedents.PrecedentSearch) -> precedents.PrecedentPage:
        return await self._ask(PRECEDENTS, search.model_dump_json(), precedents.PrecedentPage)

    async def consult(self, enquiry: precedents.Enquiry) -> precedents.Consulted:
        return await self._ask(CONSULT, enquiry.model_dump_json(), precedents.Consulted, _CONSULT_S)

    async def fit(self, wanted: precedents.FitRequest) -> precedents.PrecedentCalibration:
        kind = precedents.PrecedentCalibration
        return await self._ask(FIT, wanted.model_dump_json(), kind, _FIT_S)

    async def left_over(self, wanted: precedents.LeftOverRequest) -> precedents.LeftOver:
        return await self._ask(LEFT_OVER, wanted.model_dump_json(), precedents.LeftOver, _FIT_S)

    async def _ask(self, subject: str, body: str, kind: type[M], seconds: float = TIMEOUT_S) -> M:
        if not self._nats.is_connected:
            raise Refusal("unavailable", "The gateway has no connection to NATS", retry_after_s=1)
        try:
            reply = from_json((await self._nats.request(subject, body.encode(), seconds)).data)
        except NoRespondersError:
            raise Refusal("unavailable", f"The recorder is not running. {_UNHARMED}") from None
        except TimeoutError:
            raise Refusal("unavailable", f"The recorder did not answer. {_UNHARMED}") from None
        if "error" in reply:
            refused = Unanswered.model_validate(reply)
            code: RefusalCode = "too_large" if refused.error.code == "too_large" else "unavailable"
            raise Refusal(code, refused.error.message, refused.retry_after_s)
        return kind.model_validate(reply)


def _asked(owner: str | None, wanted: Form) -> str:
    return to_json({"owner": owner, "wanted": wanted.model_dump(exclude_defaults=True)}).decode()


def replying(answer: Callable[[bytes], Awaitable[BaseModel]]) -> Callable[[Msg], Awaitable[None]]:
    async def reply(message: Msg) -> None:
        try:
            said = await answer(message.data)
        except Refusal as refusal:
            said = Unanswered(error=refusal.problem, retry_after_s=refusal.retry_after_s)
        await message.respond(said.model_dump_json().encode())

    return reply
