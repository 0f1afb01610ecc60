"""People's labels and their cases, as one caller may see them."""

from typing import Any

from magi_gateway.application import labels as labelling
from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.result import Result
from magi_shared.contract.trust import Label

_MATERIAL = {"question", "context", "attachments", "conversation_history"}


class Reader:
    def __init__(self, service: CaseService, caller: Caller) -> None:
        self._service, self._caller = service, caller

    async def council(self, name: str) -> Council:
        return await self._service.bus.councils.named(name)

    async def labels(self, council: str) -> list[Label]:
        found: dict[str, Label] = {}
        after: int | None = 0
        while after is not None:
            page = await labelling.page(self._service, self._caller, council, after)
            found |= {label.case_id: label for label in page.labels}
            after = page.next_after
        return sorted(found.values(), key=lambda label: label.asked)

    async def material(self, case_id: str) -> dict[str, Any]:
        await self._service.find(self._caller, case_id)
        opened = await self._service.bus.cases.opened(case_id)
        if not (opened and opened.request):
            raise Refusal("not_found", f"Case {case_id} was deleted")
        return {k: v for k, v in opened.request.model_dump(include=_MATERIAL).items() if v}

    async def result(self, case_id: str) -> Result | None:
        try:
            return await self._service.result(self._caller, case_id)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            return None
