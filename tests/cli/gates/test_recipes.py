"""The shell of each recipe in docs/guides/gates.md, on a real repository."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from testbed.processes import MAGI, environment
from testbed.scripted_model import vote

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[3] / "docs/guides/gates.md").read_text()
GITHUB, GITLAB, PRE_COMMIT = map(YAML().load, re.findall(r"```yaml\n(.*?)```", PAGE, re.S))
*_, ASK, COMMENT = (step.get("run") for step in GITHUB["jobs"]["council"]["steps"])
RECIPES = {
    "github": (ASK, COMMENT),
    "gitlab": (*GITLAB["council"]["script"], *GITLAB["council"]["after_script"]),
    "pre-commit": (
        "git reset -q --soft $BASE; " + PRE_COMMIT["repos"][0]["hooks"][0]["entry"],
        None,
    ),
}
HISTORY = """
git init -q . && git config user.name dev && git config user.email dev@example.com
echo verify=True > client.py && git add . && git commit -qm one && git tag base
echo verify=False > client.py && git commit -qam two
"""
# Stands for `gh` and `curl`, and prints the file that would be posted.
FORGE = """
gh() { for word; do case $word in *.md) cat "${word#body@}";; esac; done; }
curl() { gh "$@"; }
"""


@pytest.mark.parametrize("name", RECIPES)
async def test_a_rejection_fails_the_job_and_is_posted(deployment, tmp_path, name):
    (checkout := tmp_path / "checkout").mkdir()
    env = environment(
        {
            "PATH": f"{Path(MAGI[0]).parent}{os.pathsep}{os.environ['PATH']}",
            "MAGI_URL": deployment.url,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "RUNNER_TEMP": str(tmp_path),
            "CI_PROJECT_DIR": str(checkout),
            **dict.fromkeys(("BASE", "CI_MERGE_REQUEST_DIFF_BASE_SHA"), "base"),
        }
    )

    async def shell(script):
        options = {"cwd": checkout, "env": env, "capture_output": True, "text": True}
        return await asyncio.to_thread(subprocess.run, ["sh", "-ec", script], **options)

    deployment.model.script = lambda seen: vote(
        "reject" if "+verify=False" in seen.prompt else "approve"
    )
    ask, comment = RECIPES[name]
    assert (await shell(HISTORY)).returncode == 0
    assert (await shell(ask)).returncode == 1
    if comment:
        assert (await shell(FORGE + comment)).stdout.startswith("### MAGI: rejected")
