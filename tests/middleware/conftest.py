from pathlib import Path

import pytest

from testbed.deployment import deployed
from tests.middleware.desk import Desk

AGENTS = Path(__file__).parent / "agents"


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """`repo` and `out` are mounted, and `outside` is not."""
    root = tmp_path_factory.mktemp("folders")
    for name in ("repo", "out", "outside"):
        (root / name).mkdir()
    return root


@pytest.fixture(scope="session")
async def deployment_for_tasks(folders):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_FOLDERS", str(folders))
        async with deployed("gatekeeper", "persona", "judge", "gateway", agents=AGENTS) as magi:
            yield magi


@pytest.fixture
def desk(deployment_for_tasks):
    model = deployment_for_tasks.model
    model.calls.clear()
    model.objections.clear()
    yield Desk(deployment_for_tasks)
    assert not model.objections
