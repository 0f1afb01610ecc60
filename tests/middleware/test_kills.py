import shutil

import pytest

from testbed.long_task import Job, through_kills
from tests.programs import missing

pytestmark = pytest.mark.slow


async def test_a_long_task_finishes_through_kills_of_its_worker(tmp_path):
    if not shutil.which("setpriv"):
        missing("setpriv, from util-linux")
    job = Job(steps=23, chars=79_000, every=8, seconds=0.04)
    tally, faults = await through_kills(tmp_path, job, kills=2, seed=1)
    assert not faults
    assert (tally["agent_start"], tally["evictions"]) == (3, 3)
    assert tally["summary"] >= 2
    assert tally["subagent_end"] >= 4
