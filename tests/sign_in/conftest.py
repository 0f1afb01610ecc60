"""A real OpenID provider on loopback, and a MAGI that signs people in through it."""

from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import httpx2
import pytest

from testbed.child import Child, lasting_port
from testbed.deployment import SERVICES, deployed
from testbed.scripted_model import default
from tests.cli.conftest import run  # noqa: F401
from tests.console.conftest import visit  # noqa: F401
from tests.deploy.tools import tool

ADMIN_KEY = "an-admin-key-of-enough-length"
GROUP_SCOPES = '{"SRE": "ask, approve", "staff": ["ask"], "support": "approve", "ops": "admin"}'
PEOPLE = {
    "asker": ["SRE"],
    "ann": ["SRE", "staff"],
    "bob": ["sre"],
    "dev": ["staff"],
    "helper": ["support"],
    "root": ["ops"],
    "visitor": ["guests"],
}


@pytest.fixture(scope="session")
async def issuer(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("provider"), lasting_port()
    url = f"http://127.0.0.1:{port}"
    command = [tool("oidc-provider-mock"), "--host=127.0.0.1", f"--port={port}"]
    provider = Child(command, f"{url}/jwks", home / "provider.log", {"HOME": str(home)})
    await provider.start()
    try:
        await provider.ready()
        async with httpx2.AsyncClient(trust_env=False) as http:
            for name, groups in PEOPLE.items():
                claims = {"email": f"{name}@example.com", "groups": groups}
                (await http.put(f"{url}/users/{name}", json=claims)).raise_for_status()
        yield url
    finally:
        await provider.stop()


@asynccontextmanager
async def with_provider(issuer, *names, **changes):
    async with deployed("gateway", councils=Path(__file__).parent / "councils") as magi:
        # Its address is one of the settings, and is not known until it has listened once.
        await magi.stop()
        settings = {
            "public_url": magi.url,
            "oidc_issuer": issuer,
            "oidc_client_id": "magi",
            "oidc_client_secret": "a-dummy-secret",
            "group_scopes": GROUP_SCOPES,
        }
        magi.settings = type(magi.settings)(**magi.settings.model_dump() | settings | changes)
        await magi.start(*names)
        yield magi


@pytest.fixture(scope="session")
async def shared_with_provider(issuer):
    async with with_provider(issuer, *SERVICES, "gateway-2", bootstrap_key=ADMIN_KEY) as magi:
        yield magi


@pytest.fixture
def magi(shared_with_provider):
    shared_with_provider.model.script = default
    return shared_with_provider


@pytest.fixture
async def deploy(issuer):
    async with AsyncExitStack() as stack:
        yield lambda *names, **changes: stack.enter_async_context(
            with_provider(issuer, *names, **changes)
        )
