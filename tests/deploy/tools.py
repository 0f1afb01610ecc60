"""The programs that `.ci/tools` installs."""

import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.programs import missing

ROOT = Path(__file__).parents[2]


def tool(name):
    found = next(ROOT.glob(f".tools/*/bin/{name}"), None) or shutil.which(name)
    return str(found or missing(f"{name}, which .ci/tools installs"))


def run(*command, home, **options):
    """With a home of its own, a program finds none of the user's engines, clusters or settings."""
    env = {"PATH": "/usr/bin:/bin", "HOME": str(home), "DOCKER_HOST": f"unix://{home}/no-engine"}
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=100, **options)


def output(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_ports(count):
    with ExitStack() as held:
        taken = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in taken]
