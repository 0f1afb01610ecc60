"""The archive with the real `magi` command."""

import json

import pytest

from testbed.scripted_model import ScriptedModel
from testbed.traces import files_with
from tests.archive.moving import text_in
from tests.released.conftest import released, today  # noqa: F401
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


async def test_a_moved_case_shuts_out_the_first_release_and_leaves_no_trace_once_deleted(
    today,  # noqa: F811
    released,  # noqa: F811
    tmp_path,
):
    data, archive = tmp_path / "data", tmp_path / "archive"
    async with ScriptedModel() as model:
        plain = model.env | {"MAGI_DATA_DIR": str(data)}
        env = plain | {"MAGI_ARCHIVE_URL": str(archive)}
        ask = "ask", "Ship the zebra?", "--case-id=one", "--json"
        async with today.up(data, env=env | {"MAGI_ARCHIVE_AFTER_DAYS": "0.00001"}):
            first = await today.run(*ask, env=env)
            await eventually(lambda: "cases archived" in (data / "magi-up.log").read_text(), 60)
        assert json.loads((await today.run(*ask, env=env)).stdout) == json.loads(first.stdout)
        refused = await released.run(*ask, env=plain)
        assert "Upgrade MAGI" in refused.stdout + refused.stderr
        assert len(model.calls) == 3

    assert (await today.run("cases", "delete", "one", "--yes", env=env)).returncode == 0
    assert b"zebra" not in text_in(archive)
    assert files_with(data / "jetstream", "zebra") == []
