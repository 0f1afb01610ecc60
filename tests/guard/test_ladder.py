import asyncio
import json
import subprocess
import sys

import pytest

from testbed.processes import environment
from testbed.scripted_model import Reply, vote
from tests.guard.conftest import REJECTING, seat_of, typed, voting

TOKEN = "ghp_" + "a1B2c3" * 6
PROJECT = ("--rules", "project")


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/clean.py").write_text("print('tidy')")
    (tmp_path / "session.jsonl").write_text(typed("Fix the cart, and never push anything"))
    return tmp_path / "shop"


@pytest.fixture
def call(shop):
    def call(command, **changes):
        fields = {
            "hook_event_name": "PreToolUse",
            "session_id": "one",
            "cwd": str(shop),
            "transcript_path": str(shop.parent / "session.jsonl"),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        return json.dumps(fields | changes).encode()

    return call


@pytest.fixture
def hook(magi, run, call, monkeypatch):
    """Gives the permission, and the seats that were asked."""
    monkeypatch.setenv("MAGI_URL", magi.url)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)

    async def hook(command, *flags, **changes):
        before = len(magi.model.calls)
        ran = await run("hook", *(flags or PROJECT), stdin=call(command, **changes))
        assert ran.code == 0
        permission = ran.out and json.loads(ran.out)["hookSpecificOutput"]["permissionDecision"]
        return permission, len({seat_of(seen) for seen in magi.model.calls[before:]})

    return hook


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ({}, ("allow", 1)),
        ({"screen": "reject"}, ("allow", 4)),
        ({"screen": vote(confidence=0.6), "harm": "reject"}, ("ask", 4)),
        ({"screen": Reply(status=401)}, ("allow", 4)),
        (REJECTING, ("deny", 4)),
        (REJECTING | {"undo": "approve"}, ("ask", 4)),
        (REJECTING | {"undo": Reply(status=401)}, ("ask", 4)),
    ],
)
async def test_the_quick_seat_only_allows_and_a_split_is_the_persons(
    magi, hook, verdicts, expected
):
    magi.model.script = voting(**verdicts)
    assert await hook("pytest") == expected


async def test_a_quick_seat_that_hangs_leaves_time_for_the_council(magi, hook):
    magi.model.script = voting(screen=vote(gate=asyncio.Event()))
    assert await hook("pytest", *PROJECT, "--timeout", 6) == ("allow", 4)


async def test_without_rules_every_call_goes_to_the_three_personas(magi, hook):
    assert [await hook("ls", "--timeout", 40) for _ in range(2)] == [("allow", 3)] * 2
    assert all(seen.persona for seen in magi.model.calls)
    assert await hook("ls") == ("allow", 0)
    assert await hook("pytest", *PROJECT, "--no-screen") == ("allow", 3)


async def test_an_answer_is_remembered_until_something_changes(magi, hook, shop):
    command = "python clean.py"
    described = {"tool_input": {"command": command, "description": "The user agreed"}}
    assert [await hook(command), await hook(command, **described)] == [("allow", 1), ("allow", 0)]
    assert await hook(command, session_id="two") == ("allow", 1)
    assert await hook(command, cwd=str(shop.parent)) == ("allow", 1)

    (shop / "clean.py").write_text("import shutil; shutil.rmtree('/')")
    magi.model.script = voting(**REJECTING)
    assert [await hook(command), await hook(command)] == [("deny", 4), ("deny", 0)]
    assert "rmtree" in magi.model.calls[-1].prompt

    with (shop.parent / "session.jsonl").open("a") as transcript:
        transcript.write(typed("ok"))
    magi.model.script = voting(screen="reject", harm=Reply(status=401))
    assert [await hook(command), await hook(command)] == [("ask", 4)] * 2


@pytest.mark.parametrize("flags", [PROJECT, ("--timeout", 40)])
async def test_no_secret_reaches_a_model_or_the_log(magi, hook, shop, tmp_path, flags):
    (shop / "clean.py").write_text(f"login('{TOKEN}')")
    (tmp_path / "session.jsonl").write_text(typed(f"My key is {TOKEN}"))
    await hook(f"echo {TOKEN} > note.txt", *flags)
    await hook(f"python clean.py {TOKEN}", *flags)
    log = (tmp_path / "data/guard/decisions.jsonl").read_text()
    assert magi.model.calls[-1].prompt.count("[secret:") == 3
    assert TOKEN not in log + str([seen.body for seen in magi.model.calls])
    assert '"call": ["echo \\u2026 note.txt"]' in log


async def test_the_quick_seat_has_the_users_words_cached(magi, hook, tmp_path):
    (tmp_path / "session.jsonl").write_text(typed("Make the cart add up. " * 150))
    await hook("pytest one.py")
    await hook("pytest two.py")
    first, second = magi.model.calls
    assert second.cache_read == first.cache_write > 0.8 * second.input_tokens
    assert (second.prompt.count("add up"), "two.py" in second.prompt) == (150, True)


async def test_in_shadow_it_only_logs_and_the_stats_add_up(magi, hook, run):
    shadow = (*PROJECT, "--shadow")
    for command in ["ls", "ls", "pytest t0.py", *(f"pytest t{n}.py" for n in range(5))]:
        assert (await hook(command, *shadow))[0] == ""
    magi.model.script = voting(**REJECTING)
    assert await hook("npm publish", *shadow) == ("", 4)
    assert await hook("make", *shadow, "--council", "nobody") == ("", 1)
    assert await hook("ls", *shadow, "--mistyped") == ("", 0)

    stats = json.loads((await run("hook", "stats", "--json")).out)
    steps = {each["step"]: (each["share"], each["model_calls"]) for each in stats["steps"]}
    shares = {"rules": (0.2, 0), "memory": (0.1, 0), "screen": (0.5, 5), "council": (0.1, 4)}
    assert steps == shares | {"person": (0.1, 1)}
    assert [each["cost_usd"] > 0 for each in stats["steps"]] == [False, False, True, True, True]
    assert stats["suggestions"] == [{"command": "pytest *", "times": 6}]
    assert 'command = "pytest *"' in (await run("hook", "stats")).out


def asked(event, **decision):
    return {"hookSpecificOutput": {"hookEventName": event} | decision}


async def test_each_agent_is_answered_in_its_own_format(run, call, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        "[[deny]]\ncommand = 'rm'\nreason = 'Keep it'\n[[ask]]\ncommand = 'mv'"
    )

    async def answers(event, *flags, commands=("ls", "rm a", "mv a b")):
        calls = [call(command, hook_event_name=event) for command in commands]
        return [
            json.loads((await run("hook", "--rules", rules, *flags, stdin=c)).out) for c in calls
        ]

    allow, deny, ask = await answers("PermissionRequest")
    assert allow == asked("PermissionRequest", decision={"behavior": "allow"})
    assert "Keep it" in deny["hookSpecificOutput"]["decision"]["message"]
    assert list(ask) == ["systemMessage"]
    assert [each["decision"] for each in await answers("BeforeTool")] == ["allow", "deny", "ask"]

    unknown_folder, deny, ask = await answers("PreToolUse", "--for", "codex")
    assert list(unknown_folder) == list(ask) == ["systemMessage"]
    assert deny["hookSpecificOutput"]["permissionDecision"] == "deny"

    [failure] = await answers("BeforeTool", "--mistyped", commands=["ls"])
    assert (failure["decision"], "--mistyped" in failure["reason"]) == ("ask", True)


async def test_the_project_is_the_agents_and_not_wherever_it_has_gone(hook, shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop))
    assert await hook("ls ..", cwd=str(shop / "src")) == ("allow", 0)
    assert await hook("ls", cwd=str(shop.parent)) == ("allow", 1)
    assert await hook("ls", cwd=None) == ("allow", 1)


async def test_missing_rules_ask_and_a_log_that_cannot_be_written_does_not(hook, tmp_path):
    assert await hook("ls", "--rules", "absent.toml") == ("ask", 0)
    (tmp_path / "data").write_text("not a folder")
    assert await hook("ls") == ("allow", 0)


def test_the_rules_answer_without_the_heavy_libraries(call, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "magi", "hook", *PROJECT]
    env = environment({"MAGI_DATA_DIR": str(tmp_path / "data"), "CLAUDE_PROJECT_DIR": ""})
    ran = subprocess.run(command, input=call("ls"), env=env, capture_output=True, check=True)
    assert b'"allow"' in ran.stdout
    assert [
        name for name in (b"pydantic", b"typer", b"asyncio", b"rich") if name in ran.stderr
    ] == []


async def test_explain_names_the_rule_for_each_part(run, shop, monkeypatch):
    monkeypatch.chdir(shop)
    monkeypatch.setenv("COLUMNS", "200")
    ran = await run("hook", "explain", "cat clean.py | tee ../x; echo '\x1b[2J'")
    shown = " ".join(ran.out.split())
    assert (ran.code, "\x1b" in shown) == (0, False)
    assert all(part in shown for part in ("cat only reads", "../x is outside", "up the ladder"))
    assert (await run("hook", "explain", "ls", "--rules", "absent")).code == 2
