import pytest

from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.gateway.test_access import ADMIN


@pytest.fixture(scope="module")
async def with_keys():
    services = ("gatekeeper", "persona", "judge", "gateway", "gateway-2")
    async with deployed(*services, bootstrap_key=ADMIN) as magi:
        yield magi


@pytest.fixture
def magi(with_keys):
    with_keys.model.script = default
    with_keys.model.calls.clear()
    return with_keys
