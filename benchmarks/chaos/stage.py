"""A whole deployment as separate processes, with its model and its clients."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2
from nats.aio.client import Client

from benchmarks.chaos.approvers import Approvers
from benchmarks.chaos.clients import Clients
from benchmarks.chaos.errands import hire_tellers
from benchmarks.chaos.evidence import LARGEST_MESSAGE, Errand, Json, Plan, Spree
from benchmarks.chaos.journal import Journal, journal_in
from benchmarks.chaos.ledger import Ledger
from benchmarks.chaos.spenders import Spenders
from benchmarks.chaos.tracing import MODEL_TRIES
from benchmarks.chaos.witness import Witness, closed_in_log
from benchmarks.chaos.workload import Playbook
from magi_shared.bus.faults import retry_forever
from magi_shared.jobs import cancel
from testbed.child import until
from testbed.clocks import NEEDS, Clock, library
from testbed.cluster import Cluster, nats_cluster, node_names
from testbed.deployment import MODEL
from testbed.fleet import Member, fleet, serve
from testbed.postgres import Postgres, postgres
from testbed.scripted_model import ScriptedModel
from testbed.small_disk import CannotMount, SmallDisk, small_disk

SERVICES = {
    "gatekeeper": serve("gatekeeper"),
    "melchior": serve("persona", "--agent=MELCHIOR"),
    "balthasar": serve("persona", "--agent=BALTHASAR"),
    "casper": serve("persona", "--agent=CASPER"),
    "agents": serve("persona", "--agent=TELLER", "--agent=TREASURER"),
    # A second worker for every seat, which takes over from one that is paused.
    "personas": serve("persona"),
    "judge": serve("judge"),
    "judge-2": serve("judge"),
    "gateway": serve("gateway"),
    "gateway-2": serve("gateway"),
    "recorder": serve("recorder"),
}

EVIDENCE = "evidence"

_SETTLING_S = 60
_OVERDUE_S = 180
_READERS = 16
_CASES_A_REPEAT = 7
_DISK_MIB = 384
_ADMIN_KEY = "the-admin-key-of-a-chaos-run"


@dataclass
class Stage:
    cluster: Cluster
    disks: dict[str, SmallDisk]
    clocks: dict[str, Clock]
    lacks: dict[str, str]
    """What this machine needs, for each kind of fault that it cannot do."""
    database: Postgres
    services: dict[str, Member]
    playbook: Playbook
    clients: Clients
    approvers: Approvers
    spenders: Spenders
    ledger: Ledger
    witness: Witness
    journal: Journal
    http: httpx2.AsyncClient
    nats: Client
    archive: Path
    archive_after_s: float

    async def send(self, errand: Errand) -> None:
        await self.approvers.attend(errand, self.clients.ask(errand))

    async def hand_out(self, spree: Spree) -> None:
        await self.spenders.issue_key(spree)
        self.playbook.plans |= {plan.case_id: plan for plan in spree.plans}
        self.journal.note("sprees", spree)

    async def take_stock(self) -> None:
        """Call it when the clients are done. Whoever still lags is given time to catch up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SETTLING_S):
                await self.witness.catch_up()
                late = (p for p in self.spenders.refused if p.case_id in self.witness.claimed)
                await asyncio.gather(*map(self.clients.ask, late))
                await until("the last events", self._caught_up)
        await self._note_what_has_moved()
        await self._read_all_again()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.witness.catch_up(), _SETTLING_S)
        processes = [*self.cluster.nodes, *self.services.values()]
        self.journal.note("crashes", *(f"{one.name} ended" for one in processes if one.crashed))
        self.journal.note("recorded", *await self._read_database())
        self.journal.note("ledger", *self.ledger.payments())

    async def _caught_up(self) -> bool:
        asked = self.clients.asked
        if not self.clients.seen_closed & self.witness.closed.keys() >= asked:
            return False
        rows = await self._read_database()
        return {r["case_id"] for r in rows if r["status"] not in ("running", "waiting")} >= asked

    async def _note_what_has_moved(self) -> None:
        """An archive that the faults have held up is given time to catch up."""
        closed, due = dict(self.witness.closed), time.monotonic() - self.archive_after_s
        old = {case_id for case_id, at in closed.items() if at < due - _OVERDUE_S}
        give_up_at = time.monotonic() + _OVERDUE_S
        while old & (staying := await retry_forever(lambda: closed_in_log(self.nats))):
            if time.monotonic() > give_up_at:
                break
            await asyncio.sleep(2)
        self.journal.note("archived", *(closed.keys() - staying))
        self.journal.note("overdue", *(old & staying))

    async def _read_all_again(self) -> None:
        unread = enumerate(sorted(self.witness.closed))

        async def read() -> None:
            for number, case_id in unread:
                repeat = None if number % _CASES_A_REPEAT else self.playbook.plans.get(case_id)
                await self.clients.read_again(case_id, repeat)

        await asyncio.gather(*(read() for _ in range(_READERS)))

    async def _read_database(self) -> list[Json]:
        rows: list[Json] = []
        url, cursor = f"{self.services['gateway'].url}/api/v1/cases?limit=200", ""
        while (answer := await self.http.get(url + cursor)).is_success:
            page = answer.json()
            rows += page["cases"]
            if not page["next_cursor"]:
                break
            cursor = f"&cursor={page['next_cursor']}"
        return rows


async def _limit_messages(nats: Client) -> None:
    js = nats.jetstream()
    config = (await js.stream_info("CASES")).config
    await js.update_stream(replace(config, max_msg_size=LARGEST_MESSAGE))


@asynccontextmanager
async def staged(
    plans: Sequence[Plan],
    errands: Sequence[Errand],
    folder: Path,
    commands: Mapping[str, Sequence[str]] = SERVICES,
    archive_after_s: float = 120,
) -> AsyncIterator[Stage]:
    """Every timeout and retry setting is the product's default."""
    async with AsyncExitStack() as stack:
        enter, hold = stack.enter_async_context, stack.enter_context
        journal = hold(journal_in(folder / EVIDENCE))
        playbook, ledger = Playbook(plans, errands, journal), Ledger(folder / "ledger")
        hire_tellers(folder / "agents", ledger.file)
        model = await enter(ScriptedModel(playbook, keep_calls=False))
        lacks = {} if library() else {"skew": NEEDS}
        try:
            disks = {name: hold(small_disk(folder / name, _DISK_MIB)) for name in node_names()}
        except CannotMount:
            disks, lacks["full"] = {}, "the right to mount a tmpfs (run it as root)"
        cluster, database = await enter(nats_cluster(folder, relayed=True)), hold(postgres())
        env = model.env | {
            "MAGI_AGENTS": str(folder / "agents"),
            "MAGI_ARCHIVE_AFTER_DAYS": str(archive_after_s / 86_400),
            "MAGI_ARCHIVE_URL": str(folder / "archive"),
            "MAGI_BOOTSTRAP_KEY": _ADMIN_KEY,
            "MAGI_DATABASE_URL": database.url,
            "MAGI_MODEL": MODEL,
            "MAGI_MODEL_TRIES": str(MODEL_TRIES),
            "MAGI_NATS_URL": ",".join(cluster.urls),
            "MAGI_NATS_REPLICAS": str(len(cluster.nodes)),
            # One key stands for hundreds of clients, which all try again in an outage.
            "MAGI_RATE_PER_MINUTE": "1000000",
        }
        own = {name: Clock(folder / f"{name}.clock") for name in commands}
        if "skew" not in lacks:
            commands = {name: own[name].timing(command) for name, command in commands.items()}
        services = await enter(fleet(commands, folder, env))
        # No connection is kept: the next request must find out for itself who is there.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        key = {"Authorization": f"Bearer {_ADMIN_KEY}"}
        http = await enter(
            httpx2.AsyncClient(headers=key, trust_env=False, timeout=None, limits=limits)
        )
        gateways = [member.url for name, member in services.items() if name.startswith("gateway")]
        nats = await enter(cluster.client())
        await retry_forever(lambda: _limit_messages(nats))
        clients = Clients(gateways, http, nats, journal)
        approvers = Approvers(gateways, http, ledger, journal)
        await approvers.hire()
        witness = Witness([await enter(cluster.client(node)) for node in cluster.nodes], journal)
        for following in (clients.watch(), witness.follow()):
            stack.push_async_callback(cancel, asyncio.create_task(following))
        yield Stage(
            cluster=cluster,
            disks=disks,
            clocks=own,
            lacks=lacks,
            database=database,
            services=services,
            playbook=playbook,
            clients=clients,
            approvers=approvers,
            spenders=Spenders(gateways, http, clients),
            ledger=ledger,
            witness=witness,
            journal=journal,
            http=http,
            nats=nats,
            archive=folder / "archive",
            archive_after_s=archive_after_s,
        )
