"""A whole deployment as separate processes, with its model and its clients."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
from nats.aio.client import Client
from nats.js.errors import NotFoundError

from benchmarks.chaos.approvers import Approvers
from benchmarks.chaos.clients import Clients
from benchmarks.chaos.errands import hire_tellers
from benchmarks.chaos.evidence import Blow, Errand, Evidence, Json, Plan, Transcript
from benchmarks.chaos.tracing import MODEL_TRIES
from benchmarks.chaos.workload import Playbook
from magi_shared.bus.faults import retry_forever
from magi_shared.jobs import cancel
from testbed.child import until
from testbed.cluster import Cluster, nats_cluster
from testbed.deployment import MODEL
from testbed.fleet import Member, fleet, serve
from testbed.mcp_server import calls
from testbed.postgres import Postgres, postgres
from testbed.scripted_model import ScriptedModel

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

_SETTLING_S = 60
_ADMIN_KEY = "the-admin-key-of-a-chaos-run"


@dataclass
class Stage:
    cluster: Cluster
    database: Postgres
    services: dict[str, Member]
    playbook: Playbook
    clients: Clients
    approvers: Approvers
    http: httpx2.AsyncClient
    nats: Client
    watched: Transcript = field(default_factory=lambda: Transcript("*", events=[]))
    blows: list[Blow] = field(default_factory=list)

    async def send(self, errand: Errand) -> None:
        await self.approvers.attend(errand, self.clients.ask(errand))

    async def evidence(self) -> Evidence:
        """Call it when the clients are done. Whoever still lags is given time to catch up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SETTLING_S):
                await until("the last events", self._caught_up)
        claimed, events = await self._read_log()
        processes = [*self.cluster.nodes, *self.services.values()]
        return Evidence(
            plans=self.playbook.plans,
            claimed=claimed,
            events=events,
            transcripts=self.clients.transcripts,
            calls=self.playbook.calls,
            blows=self.blows,
            recorded=await self._read_database(),
            crashes=[f"{process.name} ended" for process in processes if process.crashed],
            errands=self.playbook.errands,
            answers=self.approvers.answers,
            ledger=[call for call in calls(self.approvers.ledger) if call["tool"] == "pay"],
            unasked=self.approvers.unasked,
        )

    async def _caught_up(self) -> bool:
        closed = {e["case_id"] for e in self.watched.events or () if e["type"] == "case_closed"}
        rows = await self._read_database()
        recorded = {i for i, row in rows.items() if row["status"] not in ("running", "waiting")}
        return closed & recorded >= {*self.playbook.plans, *self.playbook.errands}

    async def _read_database(self) -> dict[str, Json]:
        rows: dict[str, Json] = {}
        url, cursor = f"{self.services['gateway'].url}/api/v1/cases?limit=200", ""
        while (answer := await self.http.get(url + cursor)).is_success:
            page = answer.json()
            rows |= {row["case_id"]: row for row in page["cases"]}
            if not page["next_cursor"]:
                break
            cursor = f"&cursor={page['next_cursor']}"
        return rows

    async def _read_log(self) -> tuple[set[str], list[Json]]:
        """Message by message from the leader, and not through the product's own reader."""
        js = self.nats.jetstream()

        async def read(seq: int) -> tuple[int, str, bytes]:
            with suppress(NotFoundError):
                message = await js.get_msg("CASES", seq)
                return seq, message.subject or "", message.data or b""
            return seq, "", b""

        last = (await retry_forever(lambda: js.stream_info("CASES"))).state.last_seq
        claimed, events = set(), []
        for first in range(1, last + 1, 200):
            page = range(first, min(first + 200, last + 1))
            for seq, subject, data in await asyncio.gather(*map(read, page)):
                match subject.split("."):
                    case ["magi", "record", case_id, "claim"]:
                        claimed.add(case_id)
                    case ["magi", "case", *_]:
                        events.append({"seq": seq} | json.loads(data))
        return claimed, events


@asynccontextmanager
async def staged(
    plans: Sequence[Plan],
    errands: Sequence[Errand],
    folder: Path,
    commands: Mapping[str, Sequence[str]] = SERVICES,
) -> AsyncIterator[Stage]:
    """Every timeout and retry setting is the product's default."""
    async with AsyncExitStack() as stack:
        enter, playbook = stack.enter_async_context, Playbook(plans, errands)
        agents, ledger = folder / "agents", folder / "ledger"
        hire_tellers(agents, ledger)
        model = await enter(ScriptedModel(playbook, keep_calls=False))
        cluster, database = await enter(nats_cluster(folder)), stack.enter_context(postgres())
        env = model.env | {
            "MAGI_AGENTS": str(agents),
            "MAGI_BOOTSTRAP_KEY": _ADMIN_KEY,
            "MAGI_DATABASE_URL": database.url,
            "MAGI_MODEL": MODEL,
            "MAGI_MODEL_TRIES": str(MODEL_TRIES),
            "MAGI_NATS_URL": ",".join(cluster.urls),
            "MAGI_NATS_REPLICAS": str(len(cluster.nodes)),
        }
        services = await enter(fleet(commands, folder, env))
        # No connection is kept: the next request must find out for itself who is there.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        key = {"Authorization": f"Bearer {_ADMIN_KEY}"}
        http = await enter(
            httpx2.AsyncClient(headers=key, trust_env=False, timeout=None, limits=limits)
        )
        nats = await enter(cluster.client())
        gateways = [member.url for name, member in services.items() if name.startswith("gateway")]
        clients, approvers = Clients(gateways, http, nats), Approvers(gateways, http, ledger)
        await approvers.hire()
        stage = Stage(cluster, database, services, playbook, clients, approvers, http, nats)
        stack.push_async_callback(cancel, asyncio.create_task(clients.watch(stage.watched)))
        yield stage
