"""What a chat client can do, over either transport: send, resume and stop."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.chat.messages import ChatRequest
from magi_gateway.chat.response import ChatResponse
from magi_gateway.chat.to_request import content_of, conversation_of, request_of
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import Request, to_request
from magi_shared.domain.case_state import Claim


class ChatService:
    turn_kind = ChatResponse

    def __init__(self, service: CaseService, caller: Caller) -> None:
        self._service, self._caller = service, caller

    async def send(self, posted: ChatRequest) -> ChatResponse:
        self._caller.require("ask")
        self._service.check_room_for_stream()
        message = posted.messages[posted.subject]
        if message.role != "assistant":
            case_id = await self._open(posted)
            # A client overwrites any message that has the same id.
            taken = any(earlier.id == case_id for earlier in posted.messages)
            message_id = f"{case_id}~{len(posted.messages)}" if taken else case_id
            return self.turn_kind(self._service, self._caller, case_id, message_id, {})
        place = message.place()
        await self._require_own(place.case_id)
        turn = self.turn_kind(self._service, self._caller, place.case_id, message.id, message.tools)
        await turn.catch_up(place.cursor)
        return turn

    async def resume(self, chat_id: str, case_id: str | None) -> ChatResponse | None:
        """The whole message of the named case, or else of the one under way, if one is."""
        if case_id:
            await self._require_own(case_id)
        elif not (case_id := await self._under_way(chat_id)):
            return None
        self._service.check_room_for_stream()
        return self.turn_kind(self._service, self._caller, case_id, case_id, {})

    async def stop(self, chat_id: str) -> None:
        if case_id := await self._under_way(chat_id):
            await self.cancel(case_id)

    async def cancel(self, case_id: str) -> None:
        try:
            await self._service.cancel(self._caller, case_id)
        except Refusal as refusal:
            if refusal.code != "conflict":
                raise

    async def _open(self, posted: ChatRequest) -> str:
        service, caller, settings = self._service, self._caller, self._service.settings
        request = request_of(
            posted, caller.owner, settings.history_messages, settings.history_chars
        )
        assert request.case_id
        if "case_id" not in posted.body and await service.bus.cases.latest_state(request.case_id):
            await self._require_own(request.case_id)
            return request.case_id
        earlier = await self._under_way(posted.id)
        case_id, _ = await service.ask(caller, await self._with_files(request, posted))
        # The user has moved on, and the new turn would wait behind the old one.
        if earlier and earlier != case_id:
            await self.cancel(earlier)
        return case_id

    async def _with_files(self, request: Request, posted: ChatRequest) -> Request:
        files = posted.messages[-1].files
        fields = request.model_dump(exclude_unset=True)
        # Too many are refused before any is stored.
        to_request(fields | {"attachments": request.attachments + ["file"] * len(files)})
        ids = list(request.attachments)
        for name, content in [(file.filename or "file", content_of(file)) for file in files]:
            if isinstance(content, str):
                ids.append(content)
            else:
                ids.append((await self._service.attach(self._caller, name, content)).id)
        return request.model_copy(update={"attachments": ids})

    async def _require_own(self, case_id: str) -> None:
        _, record = await self._service.find(self._caller, case_id)
        if record.owner != self._caller.owner:
            raise Refusal("not_found", f"You have no case {quote(case_id)}")

    async def _under_way(self, chat_id: str) -> str | None:
        turns = self._service.bus.conversations.turns(self._caller.owner, conversation_of(chat_id))
        last = await anext(turns, None)
        return last.case_id if isinstance(last, Claim) else None
