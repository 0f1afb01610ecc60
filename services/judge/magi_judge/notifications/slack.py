"""Posting a notice in Slack, and keeping its message true as people answer."""

from collections.abc import Awaitable
from typing import Any

import aiohttp
from nats.aio.msg import Msg
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from magi_judge.notifications import slack_blocks, wording
from magi_judge.notifications.channel import SLACK, Undelivered
from magi_judge.notifications.standing import DELETED, Open, Settled, standing_of
from magi_judge.notifications.telling import LONGEST_PAUSE_S, report_failure
from magi_judge.outbox import GIVE_UP_S, pause_s
from magi_shared import telemetry
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.base import now
from magi_shared.contract.notices import Notice, SlackMessage
from magi_shared.contract.pending import pending_id
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.connection import Bus
from magi_shared.stores.notices import Notices

CHANGES = (
    subjects.cue("*", "reply.*"),
    subjects.signature("*", "*", "*"),
    subjects.case("*", "closed"),
    subjects.state("*", "deleted"),
)
"""Whatever can change how something stands."""

_TIMEOUT_S = 10
_AS_WRITTEN: dict[str, Any] = {"parse": "none", "mrkdwn": False}
_NO_PREVIEWS: dict[str, Any] = {"unfurl_links": False, "unfurl_media": False}
_REMOVED = "message_not_found"


class Slack:
    def __init__(self, bus: Bus, token: str, api_url: str) -> None:
        self._bus, self._notices = bus, Notices(bus.work)
        # The outbox does the retrying.
        self._api = AsyncWebClient(token, api_url, _TIMEOUT_S, retry_handlers=[])

    async def tell(self, notice: Notice, recipient: str, *, again: bool) -> None:
        posted = await self._notices.message(notice.pending.id)
        if not posted:
            await self._notices.keep(notice)
            # From here on, `follow` knows that a message may be on its way.
            posted = SlackMessage(pending_id=notice.pending.id, channel=recipient)
            await self._notices.put_message(posted)
        if not posted.ts:
            if isinstance(standing := await standing_of(self._bus, notice.pending), Open):
                taken = await self._post(
                    channel=recipient, **slack_blocks.message(notice, standing)
                )
                placed = posted.model_copy(update={"channel": taken["channel"], "ts": taken["ts"]})
                await retry_forever(lambda: self._notices.put_message(placed))
        elif again:
            text = slack_blocks.escaped(f"Still waiting: {wording.headline(notice)}.")
            await self._post(
                channel=posted.channel, thread_ts=posted.ts, reply_broadcast=True, text=text
            )

    async def follow(self, change: Msg) -> RetryAfter | None:
        """Update the messages that one of `CHANGES` bears on."""
        case_id, tries = subjects.case_id_in(change.subject), change.metadata.num_delivered
        await self._bus.log.require(change.metadata.sequence.stream)
        messages = await self._notices.messages(case_id)
        stale = [posted for posted in messages if _bears_on(change, posted)]
        try:
            for posted in stale:
                if posted.ts:
                    await self._update(posted)
        except Undelivered as failure:
            report_failure(SLACK, failure)
            late_s = (now() - change.metadata.timestamp).total_seconds()
            if late_s < GIVE_UP_S:
                return RetryAfter(failure.retry_after_s + pause_s(late_s, LONGEST_PAUSE_S))
            telemetry.NOTIFICATIONS.labels(SLACK, "given_up").inc()
        if tries <= 2 * _TIMEOUT_S and not all(posted.ts for posted in stale):
            return RetryAfter(1)  # Slack may yet take a message that was written before this.
        if messages and change.subject == subjects.state(case_id, "deleted"):
            await self._notices.forget_messages(case_id)
        return None

    async def _update(self, posted: SlackMessage) -> None:
        """Updates may cross, so each writer looks again, and the last one leaves it true."""
        notice, shown = await self._notices.kept(posted.pending_id), None
        while not isinstance(shown, Settled):
            standing = await standing_of(self._bus, notice.pending) if notice else DELETED
            if standing == shown:
                return
            content = slack_blocks.message(None if standing == DELETED else notice, standing)
            try:
                await _call(
                    self._api.chat_update(
                        channel=posted.channel, ts=posted.ts, parse="none", **content
                    )
                )
            except Undelivered as failure:
                if str(failure) != _REMOVED:
                    raise
            shown = standing
        await self._notices.put_message(posted.model_copy(update={"settled": True}))

    async def _post(self, **fields: Any) -> AsyncSlackResponse:
        return await _call(self._api.chat_postMessage(**fields, **_AS_WRITTEN, **_NO_PREVIEWS))


def _bears_on(change: Msg, posted: SlackMessage) -> bool:
    """A reply or a signature is about one message, and a case's end about all that are open."""
    match change.subject.split("."):
        case [_, _, case_id, "cue", _, token, *_]:
            return posted.pending_id == pending_id(case_id, token)
    return not posted.settled


async def _call(request: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    try:
        return await request
    except SlackApiError as error:
        answer = error.response
        if not isinstance(answer, AsyncSlackResponse):
            raise Undelivered("an answer that is not Slack's") from None
        code = answer.data.get("error") if isinstance(answer.data, dict) else None
        pause = str(answer.headers.get("Retry-After", ""))
        fault = str(code or f"HTTP {answer.status_code}")[:100]
        raise Undelivered(fault, int(pause) if pause.isdecimal() else 0) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Undelivered(type(error).__name__) from None
