"""A connection to NATS, and everything that MAGI keeps there."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

import structlog
from faststream.nats import NatsBroker
from faststream.nats.security import NatsCredentials, NatsSecurity, NatsUserPassword
from nats.aio.client import Client

from magi_shared.bus.archive.archived_log import ArchivedLog
from magi_shared.bus.archive.link import Link
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.jetstream_rpc import JetStreamRpc
from magi_shared.bus.log import Log
from magi_shared.bus.signals import Signals
from magi_shared.bus.streams import AUDIT, JOBS, TRUST, WORK, provision
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import new_id
from magi_shared.settings import Settings
from magi_shared.stores.agent_registry import AgentRegistry
from magi_shared.stores.attachments import Attachments
from magi_shared.stores.audit import AuditLog
from magi_shared.stores.blobs import Blobs
from magi_shared.stores.cases import Cases
from magi_shared.stores.changes import Changes
from magi_shared.stores.conversations import Conversations
from magi_shared.stores.councils import CouncilStore
from magi_shared.stores.deadline_extensions import DeadlineExtensions
from magi_shared.stores.items import Items
from magi_shared.stores.jobs import JobStore
from magi_shared.stores.pauses import Pauses
from magi_shared.stores.pending import PendingList
from magi_shared.stores.precedents import PrecedentStore
from magi_shared.stores.recorder_client import RecorderClient
from magi_shared.stores.signatures import Signatures
from magi_shared.stores.spending import Spending
from magi_shared.stores.trust import LabelStore, PolicyStore

_OLDEST_SERVER = (2, 12)


class Bus:
    def __init__(self, broker: NatsBroker, nats: Client, settings: Settings) -> None:
        self.broker = broker
        self.nats = nats
        self.js = nats.jetstream(timeout=3)
        self.rpc = JetStreamRpc(nats)
        self.log, self.work = Log(self.rpc), Log(self.rpc, WORK)
        # A case is copied to the audit log before it moves.
        self.audit = AuditLog(Log(self.rpc, AUDIT), self.log)
        self.archive = Link(self.rpc, url, settings) if (url := settings.archive_url) else None
        if self.archive:
            self.log = ArchivedLog(self.rpc, self.archive)
            self.work = ArchivedLog(self.rpc, self.archive, WORK)
        self.cases = Cases(Signals(nats), self.log, self.work, self.audit)
        self.signatures = Signatures(self.log, self.work)
        self.pending = PendingList(self.log, self.cases)
        self.deadline_extensions = DeadlineExtensions(self.work)
        self.blobs = Blobs(self.work)
        self.attachments = Attachments(self.work)
        self.changes = Changes(self.attachments)
        self.councils = CouncilStore(self.js, Log(self.rpc, TRUST))
        self.conversations = Conversations(self.log, self.cases)
        self.agents = AgentRegistry(self.js)
        self.items = Items(self.log)
        self.jobs = JobStore(Log(self.rpc, JOBS))
        self.pauses = Pauses(self.log, self.agents)
        self.policies = PolicyStore(Log(self.rpc, TRUST))
        self.labels = LabelStore(self.work)
        self.precedents = PrecedentStore(self.work, self.cases)
        self.recorder = RecorderClient(nats)
        self.spending = Spending(self.js, self.rpc)

    def new_case_id(self) -> str:
        """No archive can have it, so it is stored with no look there."""
        case_id = new_id()
        if self.archive:
            self.archive.whereabouts.new[case_id] = True
        return case_id

    async def provision(self, replicas: int) -> None:
        await provision(self.js, replicas, archiving=self.archive is not None)
        if self.archive:
            await self.archive.provision()


@asynccontextmanager
async def connect(
    settings: Settings, name: str, *, patience_s: float | None = None, provide: bool = True
) -> AsyncIterator[Bus]:
    """Connect, and with `provide` create what is missing. A service waits for NATS for ever."""
    last_fault = "no answer"

    async def report(fault: Exception) -> None:
        nonlocal last_fault
        last_fault = repr(fault)
        structlog.get_logger().warning("no connection to NATS", fault=last_fault)

    broker = NatsBroker(
        [url.get_secret_value() for url in settings.nats_url] or ["nats://127.0.0.1:4222"],
        name=f"magi-{name}",
        security=_security(settings),
        error_cb=report,
        # When reconnects run out, FastStream's pull loop spins.
        max_reconnect_attempts=-1,
        reconnect_time_wait=1,
        ping_interval=2,
        max_outstanding_pings=3,
        graceful_timeout=1,
        drain_timeout=2,
        logger=None,
        apply_types=False,
    )
    try:
        try:
            async with asyncio.timeout(patience_s):
                bus = Bus(broker, await broker.connect(), settings)
                _check_version(bus.nats)
                await bus.rpc.listen()
                if provide:
                    await retry_forever(lambda: bus.provision(settings.nats_replicas))
                    await retry_forever(bus.log.batches.use_if_replicated)
        except TimeoutError:
            message = f"NATS with JetStream cannot be reached ({last_fault}). Check MAGI_NATS_URL"
            raise Refusal("unavailable", message) from None
        async with aclosing(bus.spending):
            yield bus
    finally:
        if nats := broker._connection:
            with suppress(OSError):  # It tries to send what is unsent, even if the server has gone.
                await nats.close()


def _check_version(nats: Client) -> None:
    version = nats.connected_server_version
    if (version.major, version.minor) < _OLDEST_SERVER:
        found = f"{version.major}.{version.minor}"
        raise Refusal("unavailable", f"MAGI needs nats-server 2.12 or later, and this is {found}")


def _security(settings: Settings) -> NatsSecurity:
    tls = None
    if settings.nats_ca or settings.nats_cert:
        tls = ssl.create_default_context(cafile=settings.nats_ca)
        if settings.nats_cert:
            tls.load_cert_chain(settings.nats_cert, settings.nats_key)
    if settings.nats_creds:
        return NatsCredentials.from_file(settings.nats_creds, ssl_context=tls)
    if settings.nats_user and settings.nats_password:
        password = settings.nats_password.get_secret_value()
        return NatsUserPassword(settings.nats_user, password, ssl_context=tls)
    return NatsSecurity(ssl_context=tls)
