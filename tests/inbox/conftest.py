from uuid import uuid4

import pytest

from testbed.company import company
from testbed.deployment import deployed
from tests.inbox.owner import Owner

ADMIN_KEY = "a-dummy-key-for-the-admin-of-these-tests"


@pytest.fixture(scope="session")
async def shared_office():
    async with deployed(bootstrap_key=ADMIN_KEY) as magi:
        yield magi


@pytest.fixture
def office(shared_office):
    """A deployment with keys. Each test has owners of its own, and so an empty inbox."""
    shared_office.model.script = company
    shared_office.model.calls.clear()
    return shared_office


@pytest.fixture
def new_owner(office):
    async def create(*scopes):
        wanted = {"owner": uuid4().hex, "scopes": scopes or ["ask"]}
        made = await Owner(office, ADMIN_KEY).post("keys", **wanted)
        return Owner(office, made["key"], made["owner"])

    return create


@pytest.fixture
async def owner(new_owner):
    return await new_owner()
