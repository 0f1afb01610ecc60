import asyncio
import subprocess
import sys

from magi._cli.app import names
from testbed.processes import environment
from testbed.scripted_model import vote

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


def test_help_and_a_request_to_a_url_come_before_anything_heavy_is_loaded(office):
    for arguments in (["--help"], ["ask", "Go?", "--url", office.url]):
        modules = loaded(*arguments)
        assert "typer" in modules
        assert not modules & {"magi_shared", "asyncio", "httpx2", "markdown_it"}


def test_a_gateway_does_not_load_the_mcp_sdk_until_it_is_called():
    code = "import sys, magi_gateway.app as app; app.Api(); sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0


async def test_help_lists_every_command_in_a_panel(run):
    ran = await run("--help")
    assert (ran.code, [name for name in names() if f"│ {name} " not in ran.out]) == (0, [])
    assert ((await run()).code, "'ask'" in (await run("aks")).err) == (2, True)


async def test_a_case_sent_ahead_is_cancelled_if_the_command_then_fails(office, run, monkeypatch):
    office.model.script = lambda _: vote(gate=asyncio.Event())
    monkeypatch.setenv("MAGI_PORT", "eighty")
    ran = await run("ask", "Go?", "--case-id", "ahead")
    assert (ran.code, "MAGI_PORT" in ran.err) == (2, True)
    assert (await office.client.wait("ahead")).status == "cancelled"
