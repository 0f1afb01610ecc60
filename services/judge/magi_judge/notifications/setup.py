"""From the settings to the channels, and to an outbox for each."""

from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from importlib.util import find_spec

from magi_judge.notifications.channel import MAIL, QUEUE_PREFIX, SLACK, Channel, named
from magi_judge.notifications.telling import Telling, report_missing
from magi_judge.outbox import Outbox, from_now_on
from magi_shared.bus import subjects
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import is_id
from magi_shared.service.worker import Queue
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


@asynccontextmanager
async def notification_queues(bus: Bus, settings: Settings) -> AsyncIterator[list[Queue]]:
    """A channel's outbox starts with all that waits, so one that is set up late misses nothing."""
    queues: list[Queue] = []
    with _apprise_channels(settings) as channels:
        if token := _slack_token(settings):
            from magi_judge.notifications.slack import CHANGES, Slack

            slack = channels[SLACK] = Slack(bus, token, settings.slack_api_url)
            name = "notify-slack-updates"
            queues.append(await from_now_on(bus, settings.ack_wait_s, name, CHANGES, slack.follow))
        if channels and not settings.public_url.startswith(("http://", "https://")):
            message = "Notifications link to the console. Set MAGI_PUBLIC_URL to its http(s) URL"
            raise Refusal("invalid_request", message)
        for name, channel in channels.items():
            telling = Telling(bus, name, channel, settings.public_url)
            queues.append(Outbox(QUEUE_PREFIX + name, subjects.PENDING, telling.handle))
        unheard = Outbox("notify-missing", subjects.PENDING, partial(report_missing, channels))
        yield [*queues, unheard]


def channel_names(settings: Settings) -> set[str]:
    """Raises a `Refusal` if the settings could never work."""
    with _apprise_channels(settings) as channels:
        return {*channels, *([SLACK] if _slack_token(settings) else [])}


def _slack_token(settings: Settings) -> str | None:
    if not settings.slack_token:
        return None
    _require("slack_sdk", "MAGI_SLACK_TOKEN")
    token = settings.slack_token.get_secret_value().strip()
    if not (token.startswith("xox") and token.isascii() and token.isprintable()):
        raise Refusal("invalid_request", "MAGI_SLACK_TOKEN must be a bot token, such as xoxb-…")
    return token


@contextmanager
def _apprise_channels(settings: Settings) -> Iterator[dict[str, Channel]]:
    channels: dict[str, Channel] = {}
    with ExitStack() as opened:
        for name, url, setting in _apprise_urls(settings):
            _require("apprise", setting)
            from magi_judge.notifications.apprise_channels import AppriseChannel

            if name in channels:
                raise Refusal("invalid_request", f"{setting} has the name of an earlier one")
            channel = AppriseChannel(url, setting, is_mail=name == MAIL)
            channels[name] = opened.enter_context(closing(channel))
        yield channels


def _apprise_urls(settings: Settings) -> Iterator[tuple[str, str, str]]:
    """Each one's name and URL, and what to call it in a message."""
    if settings.mail_url:
        yield MAIL, settings.mail_url.get_secret_value().strip(), "MAGI_MAIL_URL"
    for place, entry in enumerate(settings.notify_channels, 1):
        setting = f"Channel {place} of MAGI_NOTIFY_CHANNELS"
        name, _, url = entry.get_secret_value().partition("=")
        if not (is_id(name) and url):
            message = f"{setting} must be NAME=URL, with letters, digits, - or _ in the name"
            raise Refusal("invalid_request", message)
        yield named(name), url, setting


def _require(library: str, setting: str) -> None:
    if not find_spec(library):
        message = f"{setting} needs the `notify` extra. Install magi-council[notify], or unset it"
        raise Refusal("invalid_request", message)
