"""A recording, played to an AI SDK client. It stops for the client wherever the live run would."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.chat.messages import ChatRequest
from magi_gateway.chat.response import ChatResponse
from magi_gateway.chat.service import ChatService
from magi_gateway.chat.translator import Ask
from magi_gateway.demo.replaying import DemoService
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.events import ApprovalResponse
from magi_shared.contract.pending import Decision, Supplied, split_id


class _ReplayedResponse(ChatResponse):
    def _about(self) -> dict[str, object]:
        return super()._about() | {"replay": True}

    async def _give(self, ask: Ask, answer: Decision | Supplied) -> None:
        parts = split_id(ask.id)
        match answer, await self._service.bus.cases.reply(*parts) if parts else None:
            case Decision(approved=wanted), ApprovalResponse(approved=was) if wanted != was:
                how = "approved" if was else "denied"
                message = f"This is a replay, and in the recording {ask.call.use.tool} was {how}"
                raise Refusal("conflict", message)

    async def _is_settled(self, awaited: list[str]) -> bool:
        return False


class _ReplayService(ChatService):
    turn_kind = _ReplayedResponse
    _service: DemoService

    async def cancel(self, case_id: str) -> None:
        """Nothing is running."""

    async def _open(self, posted: ChatRequest) -> str:
        """The only recording, or else the one with this question or `case_id`."""
        results = [recording.result for recording in self._service.playlist.recordings]
        asked = posted.messages[-1].text.casefold()
        named = [result for result in results if result.case_id == posted.body.get("case_id")]
        alike = [result for result in results if result.question.strip().casefold() == asked]
        if found := results if len(results) == 1 else named or alike:
            return found[0].case_id
        questions = ", ".join(quote(result.question, 200) for result in results[:10])
        raise Refusal("not_found", f"This is a replay. Ask one of its questions: {questions}")

    async def _require_own(self, case_id: str) -> None:
        await self._service.find(self._caller, case_id)


def chat_service_for(service: CaseService, caller: Caller) -> ChatService:
    return (_ReplayService if service.demo else ChatService)(service, caller)
