from contextlib import AsyncExitStack
from pathlib import Path

import httpx2
import pytest

from magi_shared.bus import subjects
from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.cli.conftest import run  # noqa: F401
from tests.waiting import eventually

ADMIN_KEY = "an-admin-key-of-enough-length"
COUNCILS = Path(__file__).parent / "councils"


class Person:
    def __init__(self, http, key, key_id=None):
        self.http, self.key, self.key_id = http, key, key_id

    async def upload(self, text, name="in.csv"):
        sent = await self.http.post("job-files", params={"name": name}, content=text)
        return sent.raise_for_status().json()["id"]

    async def start(self, kind="batch", **order):
        sent = await self.http.post("jobs", json={"kind": kind, "council": "solo"} | order)
        return sent.raise_for_status().json()["id"]

    async def job(self, job_id):
        return (await self.http.get(f"jobs/{job_id}")).raise_for_status().json()

    async def ended(self, job_id):
        async def look():
            job = await self.job(job_id)
            return job["status"] not in ("queued", "running", "stopping") and job

        return await eventually(look)


@pytest.fixture(scope="session")
async def with_keys():
    services = "gatekeeper", "persona", "judge", "gateway"
    async with deployed(*services, councils=COUNCILS, bootstrap_key=ADMIN_KEY) as magi:
        yield magi


@pytest.fixture
async def magi(with_keys, monkeypatch, tmp_path):
    monkeypatch.setenv("MAGI_URL", with_keys.url)
    monkeypatch.setenv("MAGI_API_KEY", ADMIN_KEY)
    monkeypatch.chdir(tmp_path)
    with_keys.model.script = default
    with_keys.model.calls.clear()
    bus = with_keys.bus
    await bus.js.purge_stream("TRUST")
    await bus.js.purge_stream("JOBS")
    await bus.work.purge(subjects.work("*", "label"))
    return with_keys


@pytest.fixture
async def person(magi):
    """With no owner, the admin."""
    async with AsyncExitStack() as stack:

        async def holding(key, key_id=None):
            http = httpx2.AsyncClient(
                base_url=f"{magi.url}/api/v1/",
                headers={"Authorization": f"Bearer {key}"},
                trust_env=False,
                verify=False,
            )
            return Person(await stack.enter_async_context(http), key, key_id)

        admin = await holding(ADMIN_KEY)

        async def person(owner=None, **terms):
            if not owner:
                return admin
            made = (await admin.http.post("keys", json={"owner": owner} | terms)).json()
            return await holding(made["key"], made["id"])

        yield person


@pytest.fixture
async def admin(person):
    yield (admin := await person())
    # Through the gateway, which would else remember a version for a second.
    for council in ("solo", "release"):
        await admin.http.post(f"councils/{council}/rollback", json={"version": 0})
