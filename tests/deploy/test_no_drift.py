"""Both sets of files, run as they are written, take a question to a ruling."""

import json

import asyncpg
import httpx2
import nats
import pytest

from testbed import postgres
from testbed.scripted_model import ScriptedModel
from tests.deploy.manifests import SERVICES, from_compose, from_kubernetes, kustomized, of_kind
from tests.deploy.rehearsal import rehearse
from tests.programs import missing
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
def database():
    if not postgres.available():
        missing(postgres.NEEDS)
    with postgres.postgres() as server:
        yield server


async def test_the_compose_file(tmp_path, secrets, model, database):
    containers = from_compose(tmp_path, secrets | model.env)
    await check(tmp_path, containers, secrets, database, host="localhost:8000")


async def test_the_kubernetes_manifests(tmp_path, secrets, model, database):
    objects = kustomized(tmp_path)
    pods = from_kubernetes(objects, {"magi": secrets, "magi-models": model.env})
    (rule,) = of_kind(objects, "Ingress")["magi"]["spec"]["rules"]
    await check(tmp_path, pods, secrets, database, host=rule["host"])


async def check(folder, containers, secrets, database, host):
    (store,) = (one for one in containers if "POSTGRES_DB" in one.env)
    containers.remove(store)
    await set_up_as_the_image_would(database, store.env)
    elsewhere = {(name, 5432): httpx2.URL(database.url).port for name in store.hostnames}
    buses = [one.name for one in containers if one.name not in SERVICES]
    assert all(one.probes for one in containers)

    async with rehearse(folder, containers, elsewhere=elsewhere, within_s=240) as running:
        key = {"Authorization": f"Bearer {secrets['MAGI_BOOTSTRAP_KEY']}"}
        await ask_the_gateway(running.address("gateway", 8000), host, key)
        await ask_as_an_outsider(running.address(buses[-1], 4222), secrets)
        await check_copies(running.address(buses[0], 4222), secrets, len(buses))

        for name in SERVICES:
            running.processes[name].terminate()
        await eventually(lambda: None not in exits(running).values(), within_s=60)
        assert exits(running) == dict.fromkeys(SERVICES, 0)
        logs = "".join(map(running.log, running.processes))
        assert [name for name, secret in secrets.items() if secret in logs] == []


def exits(running):
    return {name: running.processes[name].poll() for name in SERVICES}


async def set_up_as_the_image_would(database, env):
    connection = await asyncpg.connect(database.url)
    await connection.execute(f"CREATE DATABASE {env['POSTGRES_DB']}")
    await connection.execute(
        f"ALTER ROLE {env['POSTGRES_USER']} PASSWORD '{env['POSTGRES_PASSWORD']}'"
    )
    await connection.close()


async def ask_the_gateway(address, host, key):
    async with httpx2.AsyncClient(
        base_url=f"http://{address}/api/v1", headers={"Host": host}, trust_env=False, timeout=60
    ) as http:

        async def ask(**request):
            answer = await http.post("/cases?wait=true", json=request, headers=key)
            assert answer.status_code == 200, answer.text
            return answer.json()

        async def recorded():
            return len((await http.get("/cases", headers=key)).json().get("cases", ())) == 2

        assert (await http.post("/cases", json={"question": "Ship it?"})).status_code == 401
        ruling = await ask(question="Ship it? [CASPER:reject]")
        assert ruling["final"]["vote_count"] == {"approve": 2, "reject": 1, "abstain": 0}
        why = await ask(question="Why?", mode="followup", conversation_id=ruling["conversation_id"])
        assert why["status"] == "completed"
        assert why["response"]
        await eventually(recorded, within_s=60)
        assert (await ask(question="Tidy up.", mode="task"))["status"] == "completed"
        split = await ask(question="Ship it? [CASPER:reject]", on_split="human")
        assert httpx2.URL(split["waiting"]["url"]).host in (host, "127.0.0.1")


async def ask_as_an_outsider(address, secrets):
    password = secrets["NATS_PUBLIC_PASSWORD"]
    async with await nats.connect(
        f"nats://{address}", user="public", password=password
    ) as outsider:
        finals = await outsider.subscribe("magi.live.*.final")
        answer = await outsider.request("magi.decide", b"Ship it?", timeout=60)
        assert json.loads(answer.data)["final"]["verdict"] == "approved"
        assert json.loads((await finals.next_msg(30)).data)["data"]["verdict"] == "approved"
        assert (await outsider.jetstream(timeout=30).publish("magi.ask", b"Again?")).seq == 1


async def check_copies(address, secrets, servers):
    password = secrets["NATS_PASSWORD"]
    async with await nats.connect(f"nats://{address}", user="magi", password=password) as insider:
        streams = await insider.jetstream(timeout=30).streams_info()
        assert {stream.config.num_replicas for stream in streams} == {servers}
