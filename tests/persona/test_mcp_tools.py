"""The MCP client against a real server, with no bus."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import aclosing, asynccontextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest
from pydantic import ValidationError

from magi_persona.config.agent import Agent
from magi_persona.config.mcp_server import McpServer
from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.tools.mcp_tools import McpTools, tool_name
from magi_persona.tools.toolbox import Toolbox
from testbed.child import lasting_port
from testbed.mcp_server import calls, over_stdio
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("mcp")]


def reaching(**settings):
    return aclosing(McpTools("bank", McpServer(**settings)))


def agent(**fields):
    return Agent(name="TELLER", role="a teller", role_description="Pays.", **fields)


async def use(tools, name, reports=None, **arguments):
    (tool,) = (tool for tool in tools if tool.name == f"bank__{name}")
    report = reports.append if reports is not None else None
    return await tool.run(SimpleNamespace(input=arguments, progress=report))


@asynccontextmanager
async def listening(ledger, port):
    entry = over_stdio(ledger)
    process = await asyncio.create_subprocess_exec(
        entry["command"], *entry["args"], "--port", str(port)
    )
    try:
        own = psutil.Process(process.pid)
        await eventually(lambda: any(c.status == "LISTEN" for c in own.net_connections()), 60)
        yield
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


@pytest.fixture(scope="module")
async def bank(tmp_path_factory):
    ledger = tmp_path_factory.mktemp("mcp") / "ledger"
    env = {"TOKEN": "${BANK_TOKEN}", "REGION": "${BANK_REGION:-eu}", "PORT": 80, "DEBUG": True}
    async with reaching(**over_stdio(ledger, env=env)) as server:
        with pytest.MonkeyPatch.context() as patch:
            for name in ("BANK_TOKEN", "ANTHROPIC_API_KEY", "MAGI_NATS_URL"):
                patch.setenv(name, f"dummy-{name}")
            tools = await server.tools()
        yield tools, ledger


async def test_tools_are_named_for_their_server_and_need_a_person(bank):
    tools, _ = bank
    names = ["audit", "chart_draw", "crash", "pay", "surroundings"]
    assert [(t.name, t.policy) for t in tools] == [(f"bank__{name}", "human") for name in names]
    assert tools[3].schema["required"] == ["payee", "amount"]
    assert await use(tools, "pay", payee="Zoë", amount=5) == "Paid 5 to Zoë"
    assert "image content" in await use(tools, "chart_draw")


async def test_the_child_gets_the_variables_that_are_named_and_no_secret(bank):
    env = json.loads(await use(bank[0], "surroundings"))["env"]
    assert [value for value in env.values() if "dummy" in value] == ["dummy-BANK_TOKEN"]
    assert (env["REGION"], env["PORT"], env["DEBUG"]) == ("eu", "80", "true")


async def test_a_tool_s_failure_is_a_tool_error(bank):
    with pytest.raises(ToolError, match="must be above 0"):
        await use(bank[0], "pay", payee="Ann", amount=0)
    with pytest.raises(ToolError, match="amount"):
        await use(bank[0], "pay", payee="Ann")


async def test_progress_is_passed_on_and_a_flood_of_it_is_thinned(bank):
    await use(bank[0], "audit", reports := [], pages=300)
    assert reports[0] == {"progress": 1, "total": 300, "message": "Page 1"}
    assert 100 <= len(reports) < 200


async def test_a_cancelled_call_is_cancelled_at_the_server_and_others_go_on(bank):
    tools, ledger = bank
    paying = asyncio.create_task(use(tools, "pay", payee="Slow", amount=1, seconds=60))
    await eventually(lambda: any(call.get("payee") == "Slow" for call in calls(ledger)))
    assert await use(tools, "pay", payee="Quick", amount=1)
    paying.cancel()
    await eventually(lambda: calls(ledger)[-1]["tool"] == "cancelled")
    assert paying.cancelled()


async def test_a_server_that_dies_is_started_again_and_no_call_is_repeated(tmp_path):
    async with reaching(**over_stdio(ledger := tmp_path / "ledger")) as server:
        tools = await server.tools()
        with pytest.raises(ToolError, match="unknown"):
            await use(tools, "crash")
        await asyncio.gather(*(use(tools, "pay", payee="Ann", amount=n) for n in (1, 2)))
        os.kill(idle := calls(ledger)[-1]["pid"], signal.SIGKILL)
        await eventually(lambda: not psutil.pid_exists(idle))
        assert await use(tools, "pay", payee="Bo", amount=3) == "Paid 3 to Bo"
    assert [call["tool"] for call in calls(ledger)] == ["crash", "pay", "pay", "pay"]
    pids = {call["pid"] for call in calls(ledger)}
    assert len(pids) == 3
    assert not any(map(psutil.pid_exists, pids))


async def test_over_http_it_sends_headers_and_outlives_the_server(tmp_path, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", "dummy-token")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    ledger, port = tmp_path / "ledger", lasting_port()
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": "Bearer ${BANK_TOKEN}"}
    async with reaching(url=f"{url}/mcp", headers=headers) as server, reaching(url=url) as astray:
        with pytest.raises(ToolError, match="bank cannot be reached"):
            await server.tools()
        async with listening(ledger, port):
            with pytest.raises(ToolError, match="HTTP 404"):
                await astray.tools()
            tools = await server.tools()
            seen = json.loads(await use(tools, "surroundings"))["headers"]
            await use(tools, "audit", reports := [], pages=2)
            with pytest.raises(ToolError, match="unknown"):
                await use(tools, "crash")
        assert await server.tools() == tools
        with pytest.raises(ToolError, match="was not made"):
            await use(tools, "pay", payee="Ann", amount=1)
        async with listening(ledger, port):
            await use(tools, "pay", payee="Bo", amount=1)
    assert (seen["authorization"], len(reports)) == ("Bearer dummy-token", 2)
    assert [call["tool"] for call in calls(ledger)] == ["surroundings", "audit", "crash", "pay"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"command": "no-such-program --stdio"}, "No such file.*'no-such-program'"),
        ({"command": "sh", "env": {"A": "${BANK_UNSET}"}}, "BANK_UNSET is not set"),
        ({"command": "sh -c 'cat >/dev/null'", "start_timeout_s": 0.2}, "no answer in 0.2 s"),
        (
            {"command": "sh -c 'echo Bad key $A >&2; sleep 0.2'", "env": {"A": "dummy-token"}},
            "last words: 'Bad key …'",
        ),
    ],
)
async def test_a_server_that_does_not_start_stops_the_work_and_says_why(settings, cause):
    async with aclosing(Toolbox(agent(mcp_servers={"bank": settings}))) as toolbox:
        with pytest.raises(Stop, match=f"MCP server bank.*{cause}"):
            await toolbox.tools()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"mcp_servers": {"bank": {}}}, "either `command` or `url`"),
        ({"mcp_servers": {"bank": {"url": "http://127.0.0.1:1", "env": {"A": "b"}}}}, "go with"),
        ({"mcp_servers": {"my bank": {"command": "x"}}}, "pattern"),
        ({"mcp_servers": {"bank": {"command": "x"}}, "policies": {"pay": "deny"}}, "names pay"),
    ],
)
def test_a_bad_entry_is_refused_with_the_file(fields, cause):
    with pytest.raises(ValidationError, match=cause):
        agent(**fields)


def test_long_names_fit_and_stay_apart():
    names = {tool_name("bank", "x" * 100 + end) for end in "ab"}
    assert [len(name) for name in names] == [64, 64]


def test_the_sdk_is_not_imported_until_a_server_is_wanted():
    program = "import sys, magi_persona.config.agent; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
