"""Which checks apply, by what is running."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack

from nats.js.errors import ServiceUnavailableError
from pydantic import SecretStr

from magi._connection import Connection, MagiError
from magi._ops.doctor import agents, archive, councils, database, disk, machine, notifications
from magi._ops.doctor import bus as bus_checks
from magi._ops.doctor.findings import (
    Diagnosis,
    Finding,
    Situation,
    fault,
    ok,
    warning,
    without_secrets,
)
from magi._runtime import server_file
from magi._runtime.nats_server import nats_server, program
from magi_gatekeeper.council_files import load_councils
from magi_persona.config.agent import Agent
from magi_persona.config.agent_files import load_agents
from magi_shared.bus import streams
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings
from magi_shared.stores.agent_registry import Card
from magi_shared.stores.connection import Bus, connect

_PATIENCE_S = 5


async def examine(settings: Settings) -> Diagnosis:
    findings = list(machine.check_settings(settings))
    key = settings.api_key.get_secret_value() if settings.api_key else None
    up = None if settings.nats_url or settings.url else await server_file.find(settings.data_dir)
    situation: Situation
    if settings.nats_url:
        situation = "deployment"
        findings += [finding async for finding in _on_the_bus(settings)]
        findings += await _at_the_gateway(settings.url, key, alone=False) if settings.url else []
    elif settings.url:
        situation = "client"
        findings += await _at_the_gateway(settings.url, key, alone=True)
    elif up and up.lasting:
        situation = "up"
        findings += await _at_the_gateway(up.url, up.key, alone=not up.nats_url)
        if up.nats_url:
            findings += [machine.check_folder(settings), *machine.check_losses(settings)]
            settings = settings.on_embedded(SecretStr(up.nats_url), settings.data_dir)
            findings += [finding async for finding in _on_the_bus(settings)]
    else:
        situation = "stopped"
        findings += [finding async for finding in _with_nothing_running(settings)]
    return Diagnosis(
        healthy=all(finding.status != "fault" for finding in findings),
        situation=situation,
        findings=[without_secrets(finding, settings) for finding in findings],
    )


async def _on_the_bus(settings: Settings) -> AsyncIterator[Finding]:
    async with AsyncExitStack() as running:
        try:
            bus = await running.enter_async_context(
                connect(settings, "doctor", patience_s=_PATIENCE_S, provide=False)
            )
        except (Refusal, OSError, ValueError, *BUS_FAULTS) as error:
            mend = "Start nats-server 2.12 or later, and check MAGI_NATS_URL, the login and TLS"
            yield fault("bus", str(error), mend)
            return
        try:
            await bus.js.account_info()
            yield ok("bus", f"nats-server {_version(bus)}, with JetStream")
            async for finding in disk.check_running(bus, settings):
                yield finding
            async for finding in bus_checks.check_streams(bus, settings):
                yield finding
            async for finding in bus_checks.check_queues(bus, settings):
                yield finding
            yield await database.check_running(bus)
            if await _has_buckets(bus):
                async for finding in archive.check(bus, on_the_log=True):
                    yield finding
                for finding in await agents.check_running(bus):
                    yield finding
                names = {card.name for card in await bus.agents.cards()}
                yield councils.check_seats(await bus.councils.all(), names)
                for finding in await notifications.check_running(bus):
                    yield finding
        except ServiceUnavailableError:
            yield fault(
                "bus",
                "JetStream is off, or its cluster has no leader",
                "Start nats-server with --jetstream. In a cluster, most servers must be up. "
                "One whose disk filled needs room, then a restart",
            )
        except BUS_FAULTS as error:
            mend = (
                "Read the server's log. In a cluster, most servers must be up. "
                "One whose disk filled needs room, then a restart"
            )
            yield fault("bus", f"JetStream did not answer: {error}", mend)


async def _has_buckets(bus: Bus) -> bool:
    found = {info.config.name for info in await bus.js.streams_info()}
    return found >= {f"KV_{streams.AGENTS}", f"KV_{streams.COUNCILS}"}


async def _at_the_gateway(url: str, key: str | None, *, alone: bool) -> list[Finding]:
    """`alone`: the bus is out of reach, so the agents' own cards must do."""
    try:
        async with Connection(url, key, patience_s=0) as api:
            version = (await api.request("GET", "server")).json()["version"]
            cards = (await api.request("GET", "agents")).json()["agents"]
    except MagiError as error:
        return [fault("gateway", str(error), "Check MAGI_URL and MAGI_API_KEY, and that it runs")]
    except (KeyError, TypeError, ValueError):
        return [fault("gateway", "Something other than MAGI answers", "Check MAGI_URL")]
    findings = [ok("gateway", f"MAGI {version} answers")]
    if alone:
        findings += [agents.check_card(Card.model_validate(card)) for card in cards]
        if not cards:
            findings.append(fault("agents", "None has started", "Run: magi serve persona"))
        detail = "The bus, the database and the models' keys were not checked"
        findings.append(warning("bus", detail, "Set MAGI_NATS_URL, or run this on the server"))
    return findings


async def _with_nothing_running(settings: Settings) -> AsyncIterator[Finding]:
    yield machine.check_folder(settings)
    for check in (machine.check_losses, machine.check_lock, machine.check_ports):
        for finding in check(settings):
            yield finding
    yield await database.check_here(settings)
    found = []
    try:
        found = load_agents(settings.agents)
        yield ok("agent files", ", ".join(agent.name.lower() for agent in found))
    except (Refusal, OSError) as error:
        yield fault("agent files", str(error), "Mend the file, or --agents and MAGI_AGENTS")
    else:
        for finding in _council_files(settings, found):
            yield finding
    async with AsyncExitStack() as running:
        try:
            server = await running.enter_async_context(nats_server(None, port=None, fsync=False))
            scratch = settings.on_embedded(SecretStr(server.url))
            bus = await running.enter_async_context(connect(scratch, "doctor", patience_s=30))
        except (Refusal, OSError) as error:
            yield fault("bus", str(error), "Put nats-server 2.15 or later on PATH")
            return
        yield ok("bus", f"nats-server {_version(bus)} starts, from {program()}")
        async for finding in archive.check(bus, on_the_log=False):
            yield finding
        for finding in await agents.check_here(bus, found, settings):
            yield finding


def _council_files(settings: Settings, found: Sequence[Agent]) -> list[Finding]:
    try:
        loaded = load_councils(settings.councils)
    except (Refusal, OSError) as error:
        return [fault("councils", str(error), "Mend the file, or MAGI_COUNCILS")]
    wishes = [(each.name, each.notify) for each in loaded]
    wishes += [(each.name, each.notify) for each in found]
    seats = councils.check_seats(loaded, {agent.name for agent in found})
    return [seats, *notifications.check_here(settings, wishes)]


def _version(bus: Bus) -> str:
    version = bus.nats.connected_server_version
    return f"{version.major}.{version.minor}.{version.patch}"
