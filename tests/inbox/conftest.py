from uuid import uuid4

import pytest

from testbed.company import company
from testbed.deployment import deployed
from tests.inbox.owner import Owner

ADMIN_KEY = "a-dummy-key-for-the-admin-of-these-tests"


@pytest.fixture(scope="session")
async def shared_deployment():
    async with deployed(bootstrap_key=ADMIN_KEY) as magi:
        yield magi


@pytest.fixture
def deployment(shared_deployment):
    """A deployment with keys. Each test has owners of its own, and so an empty inbox."""
    shared_deployment.model.script = company
    shared_deployment.model.calls.clear()
    return shared_deployment


@pytest.fixture
def new_owner(deployment):
    async def create(*scopes):
        wanted = {"owner": uuid4().hex, "scopes": scopes or ["ask"]}
        made = await Owner(deployment, ADMIN_KEY).post("keys", **wanted)
        return Owner(deployment, made["key"], made["owner"])

    return create


@pytest.fixture
async def owner(new_owner):
    return await new_owner()
