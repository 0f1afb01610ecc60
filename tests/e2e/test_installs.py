"""Each way to install MAGI or its client, tried outside the checkout."""

import asyncio
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from testbed.processes import environment
from tests.programs import missing

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
AS_OF = f"--exclude-newer={PROJECT['tool']['uv']['exclude-newer']}"
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = (
    "x86_64-manylinux_2_35",
    "aarch64-manylinux_2_35",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
"""As the README names them."""


async def run(*command, cwd, env=None):
    if not shutil.which("uv"):
        missing("uv")
    options = {"cwd": cwd, "env": environment(env), "capture_output": True, "text": True}
    done = await asyncio.to_thread(subprocess.run, [*map(str, command)], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def installed(folder, source):
    """Gives the programs' folder of a new environment that has only this."""
    await run("uv", "venv", "--python", sys.executable, "env", cwd=folder)
    await run("uv", "pip", "install", "--python=env", AS_OF, source, cwd=folder)
    return folder / "env/bin"


async def wheel_of(project, folder):
    await run("uv", "build", "--wheel", "--out-dir", folder, project, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("way", ["wheel", "git"])
async def test_magi_rules_from_a_wheel_and_from_a_git_url(magi, tmp_path, way):
    source = await wheel_of(ROOT, tmp_path) if way == "wheel" else f"git+{ROOT.as_uri()}"
    programs = await installed(tmp_path, source)
    asked = "ask", "Ship it?", "--data-dir=data"
    assert "APPROVED" in await run(programs / "magi", *asked, cwd=tmp_path, env=magi.model.env)
    [packages] = programs.parent.glob("lib/*/site-packages")
    assert [each.name for each in (packages / "magi_gateway/console").iterdir()] == ["static"]
    assert (
        "magi-client"
        not in next(packages.glob("magi_council-*/METADATA")).read_text().split("\n\n")[0]
    )


async def test_the_client_alone_is_small_and_rules(magi, tmp_path):
    programs = await installed(tmp_path, await wheel_of(ROOT / "client", tmp_path))
    [packages] = programs.parent.glob("lib/*/site-packages")
    assert len(list(packages.glob("*.dist-info"))) <= 15
    assert sum(file.stat().st_size for file in packages.rglob("*")) <= 40e6
    program = ROOT / "tests/released/client_program.py"
    said = await run(programs / "python", program, cwd=tmp_path, env={"MAGI_URL": magi.url})
    assert said == "approved\n"


@pytest.mark.parametrize("system", SYSTEMS)
async def test_no_supported_system_needs_a_compiler(system):
    resolve = "uv", "pip", "compile", "pyproject.toml", "--no-python-downloads"
    # nkeys has no wheel, and is plain Python.
    wheels = "--only-binary=:all:", "--no-binary=nkeys"
    env = {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    for python in PYTHONS:
        target = f"--python-platform={system}", f"--python-version={python}"
        assert "xllamacpp==" in await run(*resolve, *wheels, *target, cwd=ROOT, env=env)
