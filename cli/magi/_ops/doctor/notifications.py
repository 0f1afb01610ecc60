"""Checking that the people whom a `notify` names are told."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from magi._ops.doctor.bus import watch_queues
from magi._ops.doctor.findings import Finding, fault, ok, warning
from magi_gateway.application.slack_clicks import members
from magi_judge.notifications.channel import QUEUE_PREFIX, SLACK, how_to_set_up, recipients
from magi_judge.notifications.setup import channel_names
from magi_shared.contract.errors import Refusal
from magi_shared.contract.oversight import Notify
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus
from magi_shared.stores.notices import Notices

_CHECK = "notifications"

Wish = tuple[str, Notify | None]
"""A council's or an agent's name, and its `notify`."""


def check_here(settings: Settings, wishes: Iterable[Wish]) -> list[Finding]:
    try:
        set_up, known = channel_names(settings), members(settings)
    except Refusal as refusal:
        return [fault(_CHECK, str(refusal), "Mend the variable, or unset it")]
    findings = list(_missing(wishes, set_up))
    if SLACK in set_up and not (settings.slack_signing_secret and known):
        mend = "Give the gateway MAGI_SLACK_SIGNING_SECRET and MAGI_SLACK_USERS"
        findings.append(warning(_CHECK, "Every click in Slack will be refused", mend))
    return findings or _all_well(set_up)


async def check_running(bus: Bus) -> list[Finding]:
    """An agent's `notify` is not on the bus until one of its calls waits."""
    _, pulled = await watch_queues(bus)
    set_up = {name.removeprefix(QUEUE_PREFIX) for name in pulled if name.startswith(QUEUE_PREFIX)}
    wishes: list[Wish] = [(council.name, council.notify) for council in await bus.councils.all()]
    failures: Counter[tuple[str, str]] = Counter()
    async for _, pending in bus.pending.waiting(wanted=lambda pending: bool(pending.notify)):
        wishes.append((pending.agent or "a case that waits", pending.notify))
        for channel, people in recipients(pending.notify).items():
            for recipient in people:
                delivery = await Notices(bus.work).delivery(pending, channel, recipient)
                if delivery.fault:
                    failures[channel, delivery.fault] += 1
    findings = list(_missing(wishes, set_up))
    for (channel, cause), count in failures.items():
        mend = "Check that channel's setting, and the name that `notify` gives. MAGI keeps trying"
        findings.append(warning(_CHECK, f"{count} not delivered to {channel}: {cause}", mend))
    return findings or _all_well(set_up)


def _missing(wishes: Iterable[Wish], set_up: Collection[str]) -> Iterator[Finding]:
    wanted_by = defaultdict(set)
    for name, notify in wishes:
        for channel in recipients(notify):
            wanted_by[channel].add(name)
    for channel, names in wanted_by.items():
        if channel not in set_up:
            detail = f"{channel} is not set up, so nobody is told for {', '.join(sorted(names))}"
            yield fault(_CHECK, detail, how_to_set_up(channel))


def _all_well(set_up: Collection[str]) -> list[Finding]:
    return [ok(_CHECK, f"Set up: {', '.join(sorted(set_up))}")] if set_up else []
