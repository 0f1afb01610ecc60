"""`magi up` on the scripted model, and the frameworks, each installed apart from MAGI."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from magi import Client
from testbed.deployment import MODEL
from testbed.processes import magi_up
from testbed.scripted_model import ScriptedModel
from tests.programs import missing

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/frameworks"
INSTALLED = ROOT / ".tools/frameworks"
# The date in pyproject.toml, so that what the pinned packages depend on is pinned too.
AS_OF = re.findall(r'exclude-newer = "(.*)"', (ROOT / "pyproject.toml").read_text())[0]
QUIET = {
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}


@pytest.fixture(scope="session")
def python():
    """It has the frameworks and the light client, and nothing else of MAGI."""
    uv = shutil.which("uv") or missing("uv")
    folder = INSTALLED / "python"
    subprocess.run([uv, "venv", "-q", "--allow-existing", "-p", sys.executable, folder], check=True)
    install = [uv, "pip", "install", "-q", "-p", folder, f"--exclude-newer={AS_OF}"]
    wanted = ["-r", EXAMPLES / "requirements.txt", ROOT / "client"]
    subprocess.run([*install, "--reinstall-package=magi-client", *wanted], check=True)
    return folder / "bin/python"


@pytest.fixture(scope="session")
def promptfoo():
    """The version that the example's own first line names."""
    npm = shutil.which("npm") or missing("Node.js 20.20 or later, and npm")
    [version] = re.findall(r"promptfoo@(\S+)", (EXAMPLES / "promptfooconfig.yaml").read_text())
    folder = INSTALLED / f"promptfoo-{version}"
    program = folder / "node_modules/.bin/promptfoo"
    if not program.exists():
        # The scripts of its optional packages would download browsers.
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--silent"]
        install = [npm, "install", *flags, f"--prefix={folder}", f"--before={AS_OF}"]
        subprocess.run([*install, f"promptfoo@{version}"], check=True)
    return program


@pytest.fixture(scope="session")
def nowhere():
    """A loopback address of our own, at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
async def shared_model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    shared_model.calls.clear()
    return shared_model


@pytest.fixture(scope="session")
async def up(shared_model, tmp_path_factory):
    env = shared_model.env | {"MAGI_MODEL": MODEL, "MAGI_BACKOFF_S": "0.01"}
    councils = f"--councils={Path(__file__).parent / 'councils'}"
    server = magi_up(tmp_path_factory.mktemp("magi"), councils, env=env)
    # In a thread, since the scripted model is in this event loop.
    stack = ExitStack()
    yield await asyncio.to_thread(stack.enter_context, server)
    await asyncio.to_thread(stack.close)


@pytest.fixture
async def client(up):
    async with Client(up.url) as client:
        yield client


@pytest.fixture
def waiting(up):
    """Gives the ids of the cases that wait for a person."""

    async def waiting():
        async with httpx2.AsyncClient(base_url=up.url, trust_env=False) as http:
            listed = (await http.get("/api/v1/approvals")).json()["approvals"]
        return [pending["case_id"] for pending in listed]

    return waiting


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "frameworks")


@pytest.fixture
def run(up, model, nowhere, folder, tmp_path):
    """Runs a command in a copy of the examples, with a home of its own."""
    # promptfoo reports even that its telemetry is off, so all but loopback goes to a dead proxy.
    fenced = {"http_proxy": nowhere, "https_proxy": nowhere, "no_proxy": "127.0.0.1"}
    own = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "MAGI_URL": up.url}

    async def run(*command, **env):
        return await asyncio.to_thread(
            subprocess.run,
            command,
            cwd=folder,
            env=own | model.env | QUIET | fenced | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=100,
        )

    return run
