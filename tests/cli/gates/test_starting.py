import subprocess
import sys

from magi._cli.app import names
from testbed.processes import environment

LOADED_AT = """
import os, sys
def show(*_):
    print(*sys.modules, file=sys.stderr, flush=True)
    os._exit(0)
sys.addaudithook(lambda event, _: event == "socket.connect" and show())
from magi._cli.main import main
sys.exit = show
main()
"""


def loaded(*arguments):
    """The modules that a command has loaded when it ends, or is about to connect."""
    command = [sys.executable, "-c", LOADED_AT, *arguments]
    return set(
        subprocess.run(command, env=environment(), capture_output=True, text=True).stderr.split()
    )


def test_help_comes_before_anything_heavy_is_loaded():
    modules = loaded("--help")
    assert "typer" in modules
    assert not modules & {"magi_shared", "asyncio", "httpx2", "markdown_it"}


def test_a_request_to_a_url_loads_no_service(deployment):
    modules = loaded("ask", "Go?", "--url", deployment.url)
    assert "httpx2" in modules
    assert not modules & {"fastapi", "faststream", "sqlalchemy", "numpy"}


def test_a_gateway_does_not_load_the_mcp_sdk_until_it_is_called():
    code = "import sys, magi_gateway.app as app; app.Api(); sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0


async def test_help_lists_every_command_in_a_panel(run):
    ran = await run("--help")
    assert (ran.code, [name for name in names() if f"│ {name} " not in ran.out]) == (0, [])
    assert ((await run()).code, "'ask'" in (await run("aks")).err) == (2, True)


async def test_a_bad_setting_is_refused_before_anything_is_asked(deployment, run, monkeypatch):
    monkeypatch.setenv("MAGI_PORT", "eighty")
    ran = await run("ask", "Go?")
    assert (ran.code, "MAGI_PORT" in ran.err, deployment.model.calls) == (2, True, [])
