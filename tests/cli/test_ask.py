import json

import pytest

from magi._cli.exits import for_result
from testbed.scripted_model import Reply, vote

REJECT = "Go? [MELCHIOR:reject] [CASPER:reject]"


async def test_an_approval_shows_three_columns_and_exits_0(magi, run):
    ran = await run("ask", "Ship it? [CASPER:reject]", "--url", magi.url)
    assert ran.code == 0
    assert all(
        name in ran.out.splitlines()[0] for name in ("MELCHIOR-1", "BALTHASAR-2", "CASPER-3")
    )
    assert "承認 APPROVED" in ran.out
    assert "Dissent from CASPER-3" in ran.out


async def test_json_is_all_that_is_printed(magi, run):
    ran = await run("ask", "-", "--json", "--url", magi.url, stdin=REJECT.encode())
    assert (ran.code, json.loads(ran.out)["final"]["verdict"]) == (1, "rejected")


async def test_context_comes_from_a_file_or_a_pipe(magi, run, tmp_path):
    (tmp_path / "diff").write_bytes("+ café".encode("utf-8-sig"))
    for source in (tmp_path / "diff", "-"):
        ran = await run(
            "ask", "Merge?", "--context", source, "--url", magi.url, stdin="+ café".encode()
        )
        assert ran.code == 0
        assert ">\n+ café\n</context" in magi.model.calls[-1].prompt


async def test_a_failure_exits_4_and_says_why(magi, run):
    magi.model.script = lambda _: Reply(status=401)
    ran = await run("ask", "Ship it?", "--url", magi.url)
    assert (ran.code, "ANTHROPIC_API_KEY" in ran.out) == (4, True)


async def test_a_model_is_honoured_or_the_command_exits_2(magi, run):
    assert (await run("ask", "Go?", "--url", magi.url, "--model", "openai:gpt-5")).code == 0
    assert [call.model for call in magi.model.calls] == ["gpt-5"] * 3
    ran = await run("ask", "Go?", "--url", magi.url, "--model", "openai:other")
    assert (ran.code, "openai:other" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "stdin", "says"),
    [
        ([], b"", "empty"),
        ([" "], b"", "empty"),
        (["-"], b"caf\xe9", "UTF-8"),
        pytest.param(["-"], b"x" * 600_000, "512 KiB", id="large"),
        (["Go?", "--context", "-"], b"\n", "empty"),
        (["Go?", "--context", ""], b"", "Cannot read"),
        (["Go?", "--context", "-"], b"diff", "--model local"),
        (["-", "--context", "-"], b"Go?", "only one"),
        (["Go?", "--rule", "unanimus"], b"", "'unanimous'"),
        (["Go?", "--rul", "unanimous"], b"", "--rul"),
        (["Go?", "--model", "gpt-5"], b"", "--model"),
        (["Go?", "--url", "localhost:8000"], b"", "http"),
        (["Go?", "--agents", "/nowhere"], b"", "/nowhere"),
    ],
)
async def test_bad_input_exits_2(run, arguments, stdin, says):
    ran = await run("ask", *arguments, stdin=stdin)
    assert (ran.code, ran.out) == (2, "")
    assert says in ran.err


async def test_a_crash_exits_4(run, monkeypatch):
    monkeypatch.setattr("magi._cli.options.settings_from", lambda *_, **__: 1 / 0)
    assert (await run("ask", "Go?")).code == 4


@pytest.mark.parametrize(
    ("status", "verdict", "code"),
    [
        ("completed", "held", 3),
        ("waiting", None, 3),
        ("failed", "held", 4),
        ("cancelled", None, 4),
        ("completed", None, 4),
        ("completed", "deferred", 4),
        ("paused", "approved", 4),
    ],
)
def test_nothing_but_a_ruling_exits_0_or_1(status, verdict, code):
    assert for_result("judge", status, verdict) == code


async def test_a_model_cannot_drive_the_terminal(magi, run):
    words = "\x1b]0;owned\x07\x9b2J[/bold][link=x]"
    magi.model.script = lambda _: vote(analysis=words, rationale=words)
    for flags in ([], ["--json"]):
        ran = await run("ask", "Go?", "--url", magi.url, *flags)
        assert not {"\x1b", "\x07", "\x9b"} & set(ran.out)
        assert "[/bold][link=x]" in ran.out
    assert json.loads(ran.out)["casper"]["reasoning"] == words


async def test_models_lists_a_servers_catalogue_or_what_one_would_allow(magi, run):
    assert "openai:gpt-5" in (await run("models", "--url", magi.url)).out
    [alone] = json.loads((await run("models", "--json")).out)["models"]
    assert (alone["id"].partition(":")[0], alone["cost_tier"]) == ("local", "free")


async def test_keys_are_made_listed_and_revoked_with_no_server_running(run):
    made = await run("keys", "create", "--owner", "ci", "--scope", "ask,read-all")
    [key] = json.loads((await run("keys", "list", "--json")).out)["keys"]
    assert (made.out.startswith("magi_"), key["scopes"]) == (True, ["ask", "read-all"])
    assert (await run("keys", "revoke", key["id"])).code == 0
    assert json.loads((await run("keys", "list", "--json")).out)["keys"][0]["revoked"]
