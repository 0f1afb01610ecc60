"""Running the shell of a CI job, on a checkout such as the forge would make."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from testbed.processes import MAGI, environment

ROOT = Path(__file__).parents[3]
THEIRS = "somebody_else = True"


def examples(page):
    """The YAML of a guide, as text."""
    return re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/guides" / page).read_text(), re.S)


def loaded(text):
    return YAML(typ="safe").load(text)


def check_out_merged(repository):
    """The target branch moves on, and the job gets the change merged into it. Gives the target."""
    repository.git("switch", "-q", "main")
    repository.commit({"theirs.py": f"{THEIRS}\n"})
    repository.git("switch", "-q", "--detach")
    repository.git("merge", "-q", "--no-ff", "-m", "Merge", "change")
    return repository.git("rev-parse", "main")


async def shell(script, cwd, home, env, programs=()):
    folders = [Path(program).parent for program in (*MAGI, *programs)]
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    env = environment({"PATH": path, "HOME": str(home), "NO_PROXY": "127.0.0.1", **env})
    options = {"cwd": cwd, "env": env, "capture_output": True, "text": True}
    return await asyncio.to_thread(subprocess.run, ["bash", "-ec", script], **options)
