from pathlib import Path

import pytest

from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.cli.conftest import run  # noqa: F401


@pytest.fixture
def llmbar():
    above = Path(__file__).resolve().parents
    for path in (folder / "shared/data/labelled/llmbar-votes.csv" for folder in above):
        if path.exists():
            return path
    pytest.skip("no llmbar-votes.csv in shared/data")


@pytest.fixture(scope="session")
async def own_deployment():
    """Apart from the shared one, in which a policy would withhold other tests' rulings."""
    async with deployed("gatekeeper", "persona", "judge", "gateway") as magi:
        yield magi


@pytest.fixture
async def magi(own_deployment, monkeypatch, tmp_path):
    monkeypatch.setenv("MAGI_URL", own_deployment.url)
    monkeypatch.chdir(tmp_path)
    own_deployment.model.script = default
    own_deployment.model.calls.clear()
    await own_deployment.bus.policies.remove("default")
    await own_deployment.bus.work.purge("magi.work.*.label")
    await own_deployment.bus.log.purge("magi.pending.>")
    return own_deployment
