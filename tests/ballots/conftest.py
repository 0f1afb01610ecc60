from pathlib import Path

import pytest

from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.cli.conftest import run  # noqa: F401

COUNCILS = Path(__file__).parent / "councils"


@pytest.fixture(scope="session")
async def with_every_kind():
    async with deployed(councils=COUNCILS, models="anthropic:claude-haiku-5-5") as magi:
        yield magi


@pytest.fixture
async def magi(with_every_kind, monkeypatch, tmp_path):
    monkeypatch.setenv("MAGI_URL", with_every_kind.url)
    monkeypatch.chdir(tmp_path)
    with_every_kind.model.script = default
    with_every_kind.model.calls.clear()
    for council in ("triage", "thrifty"):
        await with_every_kind.bus.policies.remove(council)
    return with_every_kind
