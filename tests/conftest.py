import gc
import os
import signal
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from magi_shared.telemetry import configure_logs
from testbed.deployment import deployed
from testbed.processes import is_users_setting
from testbed.scripted_model import default

pytest_plugins = ["tests.browser"]

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")

# No test may reach a real model, server or data folder through the user's variables.
for name in list(filter(is_users_setting, os.environ)):
    del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# uv installs no bytecode. If none is kept, each process spends ten seconds compiling the libraries.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# With every service's libraries in one process, collecting at the default pace is costly.
gc.set_threshold(50_000)
# A shell's background job ignores Ctrl-C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A module, or the group that it names, stays on one worker, so its fixtures start once."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))


@pytest.fixture(scope="session")
async def shared_deployment():
    async with deployed(models="anthropic:claude-haiku-5-5 openai:gpt-5") as magi:
        yield magi


@pytest.fixture
def magi(shared_deployment):
    """Every service, shared among tests. Set `magi.model.script` to say what the model does."""
    shared_deployment.model.script = default
    shared_deployment.model.calls.clear()
    return shared_deployment


@pytest.fixture
async def deploy():
    """For a test that stops services or changes settings: `await deploy(*services, **settings)`."""
    async with AsyncExitStack() as stack:
        yield lambda *names, **changes: stack.enter_async_context(deployed(*names, **changes))


@pytest.fixture(scope="module", autouse=True)
def logs_for_pytest_alone():
    """Pytest shows a failed test's records by itself. Printed, they would mix with a command's."""
    with Path(os.devnull).open("w") as nowhere:
        configure_logs("info", to=nowhere)
        yield
