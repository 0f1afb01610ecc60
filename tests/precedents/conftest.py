import pytest

from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.cli.conftest import run  # noqa: F401
from tests.precedents.tickets import COUNCILS


@pytest.fixture(scope="session")
def councils(tmp_path_factory):
    folder = tmp_path_factory.mktemp("councils")
    for name, text in COUNCILS.items():
        (folder / f"{name}.yaml").write_text(text)
    return folder


@pytest.fixture(scope="session")
async def learning_deployment(councils):
    async with deployed(councils=councils, embedding_model="openai:words") as magi:
        yield magi


@pytest.fixture
def magi(learning_deployment, monkeypatch, tmp_path):
    """Each test that leaves precedents or a policy behind has a council of its own."""
    monkeypatch.setenv("MAGI_URL", learning_deployment.url)
    monkeypatch.chdir(tmp_path)
    learning_deployment.model.script = default
    learning_deployment.model.calls.clear()
    return learning_deployment
