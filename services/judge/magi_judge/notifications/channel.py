"""What every way of telling people has in common."""

from typing import Protocol

from magi_shared.contract.notices import Notice
from magi_shared.contract.oversight import Notify

SLACK, MAIL = "slack", "mail"
QUEUE_PREFIX = "notify-to-"


class Undelivered(Exception):
    """Its message is logged and stored, so it holds neither a secret nor a case's text."""

    def __init__(self, fault: str, retry_after_s: float = 0) -> None:
        super().__init__(fault)
        self.retry_after_s = retry_after_s


class Channel(Protocol):
    async def tell(self, notice: Notice, recipient: str, *, again: bool) -> None:
        """Raises `Undelivered`. `again` makes it a reminder."""


def named(name: str) -> str:
    """One of the operator's own channels, which may well be called `slack` too."""
    return f"channel-{name.lower()}"


def recipients(notify: Notify | None) -> dict[str, list[str]]:
    """Who is to be told, by the name of the channel."""
    if not notify:
        return {}
    found = {named(name): [""] for name in notify.channels}
    if notify.mail:
        found[MAIL] = list({address.lower(): address for address in notify.mail}.values())
    if notify.slack:
        found[SLACK] = [notify.slack]
    return found


def how_to_set_up(channel: str) -> str:
    variable = {SLACK: "MAGI_SLACK_TOKEN", MAIL: "MAGI_MAIL_URL"}.get(channel)
    if variable:
        return f"Give the judge {variable}"
    return f"Add {channel.removeprefix('channel-')}=URL to the judge's MAGI_NOTIFY_CHANNELS"
