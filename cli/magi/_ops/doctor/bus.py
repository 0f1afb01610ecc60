"""Checking a running bus: its streams, its queues and the services that pull from them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from nats.js.api import ConsumerInfo, StreamInfo
from nats.js.errors import NotFoundError
from rich.filesize import decimal

from magi._ops.doctor.findings import Finding, fault, ok, warning
from magi_judge.webhooks import QUEUE_PREFIX
from magi_shared.bus import streams
from magi_shared.bus.connected_services import connected_services
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_NEARLY = 0.8
_LONG_QUEUE = 100
_LOOKS, _BETWEEN_LOOKS_S = 5, 0.25


async def check_streams(bus: Bus, settings: Settings) -> AsyncIterator[Finding]:
    found: dict[str, StreamInfo] = {}
    for name in (*streams.stream_names(), streams.RESTORING):
        with suppress(NotFoundError):
            found[name] = await bus.js.stream_info(name)
    if streams.RESTORING in found:
        yield fault("streams", "A restore has not finished", "Wait, or run `magi restore` again")
    elif missing := [name for name in streams.stream_names() if name not in found]:
        yield fault(
            "streams",
            f"Missing: {', '.join(missing)}",
            "Any service creates them as it starts. If one has, check that this is its NATS "
            "account; if they were lost, use `magi restore`",
        )
    elif faults := [f for name, info in found.items() if (f := _flaw(name, info, settings))]:
        for finding in faults:
            yield finding
    else:
        copies = min(info.config.num_replicas or 1 for info in found.values())
        yield ok("streams", f"{len(found)} streams, replicas: {copies}")
    if streams.CASES in found:
        kept = (found[name] for name in (streams.CASES, streams.WORK) if name in found)
        yield store(sum(info.state.bytes for info in kept), settings)


def _flaw(name: str, info: StreamInfo, settings: Settings) -> Finding | None:
    config, cluster = info.config, info.cluster
    if any(stream.name == name for stream in streams.STREAMS):
        if (version := (config.metadata or {}).get("magi.format")) is None:
            return fault("streams", f"{name} is not MAGI's", "Give MAGI its own NATS account")
        if int(version) > streams.latest_format(name):
            return fault("streams", f"{name} is from a later release", "Upgrade MAGI")
    limits = (config.max_age, config.max_msgs, config.max_msgs_per_subject)
    if name in (streams.CASES, streams.WORK) and any((limit or 0) > 0 for limit in limits):
        return fault(
            "streams",
            f"{name} drops old messages, so what must happen once could happen twice",
            "Take the age and message limits off the stream, and set MAGI_RETENTION_DAYS",
        )
    if (copies := config.num_replicas or 1) < settings.nats_replicas:
        return fault(
            "replicas",
            f"{name} has {copies}, and MAGI_NATS_REPLICAS is {settings.nats_replicas}",
            f"Run: nats stream edit {name} --replicas {settings.nats_replicas}",
        )
    peers = (cluster.replicas or []) if cluster else []
    if behind := [peer.name or "?" for peer in peers if peer.offline or not peer.current]:
        detail = f"{name} is offline or behind on {', '.join(behind)}"
        return warning("replicas", detail, "Start that server, or read its log")
    return None


def store(size: int, settings: Settings) -> Finding:
    used = size / settings.max_store_bytes
    detail = f"{decimal(size)} of {decimal(settings.max_store_bytes)} ({used:.0%})"
    archive = "Lower MAGI_ARCHIVE_AFTER_DAYS" if settings.archive_url else "Set MAGI_ARCHIVE_URL"
    mend = (
        f"{archive} to move closed cases to an archive. "
        "Or set MAGI_RETENTION_DAYS, delete old cases, or raise MAGI_MAX_STORE_BYTES"
    )
    if used >= 1:
        return fault("store", f"{detail}, so new cases are refused", mend)
    return warning("store", detail, mend) if used >= _NEARLY else ok("store", detail)


async def check_queues(bus: Bus, settings: Settings) -> AsyncIterator[Finding]:
    connected = await connected_services(bus.nats)
    queues, pulled = await watch_queues(bus)
    for service in ("gatekeeper", "judge"):
        own = {q.name for q in queues if q.name.startswith(service) and not _is_webhook(q)}
        if own and own <= pulled:
            replicas = f", replicas: {connected[service]}" if connected else ""
            yield ok(service, f"Pulling from its queues{replicas}")
        elif connected and connected[service]:
            detail = (
                f"Connected, and not pulling from {', '.join(sorted(own - pulled)) or 'any queue'}"
            )
            yield fault(service, detail, "Read its log, and restart it")
        else:
            yield fault(service, "Not running, so no case can close", f"Run: magi serve {service}")
    if connected is not None and not connected["gateway"]:
        detail = "Not running, so cases can be asked only over NATS"
        yield warning("gateway", detail, "Run: magi serve gateway")
    if work := [queue for queue in queues if not _is_webhook(queue)]:
        yield _lag(max(work, key=_backlog), settings)
    for queue in filter(_is_webhook, queues):
        yield _webhook(queue, queue.name in pulled)


async def watch_queues(bus: Bus) -> tuple[list[ConsumerInfo], set[str]]:
    """A busy worker has no pull waiting, so a queue that moves counts as pulled too."""
    first: dict[str, int] = {}
    pulled: set[str] = set()
    for _ in range(_LOOKS):
        queues: list[ConsumerInfo] = []
        for stream in (streams.ASK, streams.CASES):
            with suppress(NotFoundError):
                queues += await bus.js.consumers_info(stream)
        for queue in queues:
            delivered = queue.delivered.consumer_seq if queue.delivered else 0
            if queue.num_waiting or delivered != first.setdefault(queue.name, delivered):
                pulled.add(queue.name)
        if len(pulled) == len(queues):
            break
        await asyncio.sleep(_BETWEEN_LOOKS_S)
    return queues, pulled


def _lag(queue: ConsumerInfo, settings: Settings) -> Finding:
    waiting = _backlog(queue)
    detail = f"{waiting} waiting in {queue.name}" if waiting else "Nothing is waiting"
    mend = "Start more replicas of that service. For a persona, MAGI_CONCURRENCY helps too"
    if waiting >= settings.max_queue:
        return fault("queues", f"{detail}, which is MAGI_MAX_QUEUE", mend)
    return warning("queues", detail, mend) if waiting >= _LONG_QUEUE else ok("queues", detail)


def _webhook(queue: ConsumerInfo, pulled: bool) -> Finding:
    if not pulled:
        mend = "If its address was taken out of MAGI_WEBHOOK_URLS, the queue goes in two days"
        return warning("webhooks", f"No judge pulls from {queue.name}", mend)
    if queue.num_redelivered:
        detail = f"{queue.num_redelivered} being retried in {queue.name}"
        return warning("webhooks", detail, "Search the judge's log for `webhook failed`")
    return ok("webhooks", f"{queue.name} is being served")


def _backlog(queue: ConsumerInfo) -> int:
    return queue.num_pending or 0


def _is_webhook(queue: ConsumerInfo) -> bool:
    return queue.name.startswith(QUEUE_PREFIX)
