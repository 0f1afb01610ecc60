import sys
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from magi import Client
from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.cli.conftest import run  # noqa: F401

HERE = Path(__file__).parent
ADMIN_KEY = "an-admin-key-of-enough-length"
PEOPLE = {
    "asker": {"scopes": ["ask", "approve"], "groups": ["sre"]},
    "one": {"scopes": ["approve"], "groups": ["sre"]},
    "two": {"scopes": ["approve"], "groups": ["sre"]},
    "support": {"scopes": ["approve"], "groups": ["support"]},
}


@pytest.fixture(scope="session")
async def with_a_team():
    """`magi.people` has each person's `key`, `client` and `http`. `one_again` is a second key."""
    files = {"councils": HERE / "councils", "agents": HERE / "agents"}
    async with deployed(**files, bootstrap_key=ADMIN_KEY) as magi, AsyncExitStack() as stack:

        async def holding(key):
            headers = {"Authorization": f"Bearer {key}"}
            http = httpx2.AsyncClient(
                base_url=f"{magi.url}/api/v1/", headers=headers, trust_env=False
            )
            client = await stack.enter_async_context(Client(magi.url, api_key=key))
            return SimpleNamespace(
                key=key, client=client, http=await stack.enter_async_context(http)
            )

        people = {"admin": await holding(ADMIN_KEY)}
        for name in (*PEOPLE, "one_again"):
            owner = name.removesuffix("_again")
            made = await people["admin"].http.post("keys", json={"owner": owner} | PEOPLE[owner])
            people[name] = await holding(made.raise_for_status().json()["key"])
        magi.people = SimpleNamespace(**people)
        yield magi


@pytest.fixture
def magi(with_a_team, monkeypatch):
    monkeypatch.setenv("MAGI_URL", with_a_team.url)
    with_a_team.model.script = default
    with_a_team.model.calls.clear()
    return with_a_team


@pytest.fixture
def team(magi):
    return magi.people


@pytest.fixture
def ran(magi):
    sys.modules["vault"].RAN.clear()
    return sys.modules["vault"].RAN


@pytest.fixture
def run_as(run, monkeypatch):  # noqa: F811
    def run_as(person, *words):
        monkeypatch.setenv("MAGI_API_KEY", person.key)
        return run(*words)

    return run_as
