"""Who has been told of what waits, and where its messages are in Slack."""

import hashlib

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.notices import Delivery, Notice, SlackMessage
from magi_shared.contract.pending import Pending

_SLACK = "slack=messages"
"""In place of a case's id: a message must still be found once its case has been deleted."""


class Notices:
    def __init__(self, work: Log) -> None:
        self._work = work

    async def keep(self, notice: Notice) -> None:
        """The list forgets what is settled, and its message has to be written once more."""
        subject = _of(notice.pending.id, "notice")
        await self._work.append(subject, notice.model_dump_json().encode())

    async def kept(self, pending_id: str) -> Notice | None:
        entry = await self._work.last(_of(pending_id, "notice"))
        return Notice.model_validate_json(entry.data) if entry else None

    async def note(self, pending: Pending, recipient: str, delivery: Delivery) -> None:
        subject = _delivery(pending, delivery.channel, recipient)
        seq = await self._work.add(subject, delivery.model_dump_json().encode())
        await self._work.purge(subject, before=seq)

    async def delivery(self, pending: Pending, channel: str, recipient: str) -> Delivery:
        entry = await self._work.last(_delivery(pending, channel, recipient))
        return Delivery.model_validate_json(entry.data) if entry else Delivery(channel=channel)

    async def put_message(self, message: SlackMessage) -> None:
        await self._work.add(_message(message.pending_id), message.model_dump_json().encode())

    async def message(self, pending_id: str) -> SlackMessage | None:
        entry = await self._work.last(_message(pending_id))
        return SlackMessage.model_validate_json(entry.data) if entry else None

    async def messages(self, case_id: str) -> list[SlackMessage]:
        entries = self._work.read(subjects.work(_SLACK, f"{case_id}.*"))
        latest = {entry.subject: entry.data async for entry in entries}
        return [SlackMessage.model_validate_json(data) for data in latest.values()]

    async def forget_messages(self, case_id: str) -> None:
        await self._work.purge(subjects.work(_SLACK, f"{case_id}.*"))

    async def is_new_click(self, pending: Pending, signature: str) -> bool:
        """True only once for each request that Slack has signed."""
        subject = f"{_of(pending.id, 'click')}.{_digest(signature)}"
        return await self._work.append(subject, b"") is not None


def _of(pending_id: str, what: str) -> str:
    case_id, _, token = pending_id.rpartition("-")
    return subjects.work(case_id, f"{what}.{token}")


def _delivery(pending: Pending, channel: str, recipient: str) -> str:
    return f"{_of(pending.id, 'told')}.{_digest(f'{channel} {recipient}')}"


def _message(pending_id: str) -> str:
    case_id, _, token = pending_id.rpartition("-")
    return subjects.work(_SLACK, f"{case_id}.{token}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
