"""Mail and the operator's other channels, through Apprise."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.plugins import url_to_dict

from magi_judge.notifications import plain_text
from magi_judge.notifications.channel import Undelivered
from magi_judge.outbox import SLOTS
from magi_shared.contract.errors import Refusal
from magi_shared.contract.notices import Notice


class AppriseChannel:
    """Its URL holds a secret, so it is never quoted."""

    def __init__(self, url: str, setting: str, *, is_mail: bool = False) -> None:
        # Apprise's own warnings quote parts of the URL, and whatever the service answered.
        logging.getLogger("apprise").setLevel(logging.CRITICAL)
        self._url, self._is_mail = url, is_mail
        if is_mail and not url.lower().startswith(("mailto://", "mailtos://")):
            raise Refusal("invalid_request", f"{setting} must begin with mailtos:// or mailto://")
        if self._service("nobody@example.com") is None:
            raise Refusal("invalid_request", f"{setting} is not a URL that Apprise can send to")
        # Apprise blocks. With threads of its own, a channel that hangs holds up nothing else.
        self._threads = ThreadPoolExecutor(SLOTS, "notify")

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def tell(self, notice: Notice, recipient: str, *, again: bool) -> None:
        letter = (plain_text.mail if self._is_mail else plain_text.short)(notice, again=again)
        loop = asyncio.get_running_loop()
        if not await loop.run_in_executor(self._threads, self._send, letter, recipient):
            raise Undelivered("refused, or out of reach")

    def _send(self, letter: plain_text.Letter, recipient: str) -> bool:
        if (service := self._service(recipient)) is None:
            return False
        # Turned into Markdown, the link would be escaped and break. The rest is inert as it is.
        as_markdown = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN
        written_in = NotifyFormat.MARKDOWN if as_markdown else NotifyFormat.TEXT
        sender = Apprise(service, asset=service.asset)
        return bool(sender.notify(letter.body, letter.title, body_format=written_in))

    def _service(self, recipient: str) -> NotifyBase | None:
        parts: dict[str, Any] | None = url_to_dict(self._url)  # type: ignore[no-untyped-call]
        if parts and self._is_mail:
            parts["targets"] = [recipient]
        # With no time limit of Apprise's it stays on our thread. Its sockets have their own.
        asset = AppriseAsset(app_id="MAGI", app_desc="MAGI", async_mode=False, service_timeout=0)
        return Apprise.instantiate(parts, asset) if parts else None
