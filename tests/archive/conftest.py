import pytest

from tests.archive.moving import Mover


@pytest.fixture
async def archiving(deploy, tmp_path, monkeypatch):
    """`await archiving()` gives a deployment with an archive. Only the test moves cases."""
    Mover.take_over(monkeypatch)

    async def start(*names, **changes):
        settings = {"archive_url": str(tmp_path / "archive"), "archive_after_days": 1e-9}
        return await deploy(*names, **(settings | changes))

    return start
