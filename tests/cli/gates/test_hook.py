import asyncio
import json

import pytest

from testbed.scripted_model import Reply, vote

CALL = {
    "session_id": "abc",
    "cwd": "/home/dev/shop",
    "permission_mode": "default",
    "hook_event_name": "PreToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "rm -rf build"},
    "tool_use_id": "toolu_01",
}


@pytest.fixture
def hook(run):
    async def hook(*flags, given=CALL):
        stdin = given if isinstance(given, bytes) else json.dumps(given).encode()
        ran = await run("hook", *flags, stdin=stdin)
        answer = json.loads(ran.out)["hookSpecificOutput"]
        assert (ran.code, answer["hookEventName"]) == (0, "PreToolUse")
        return answer["permissionDecision"], answer["permissionDecisionReason"]

    return hook


async def test_it_allows_what_every_seat_approves(deployment, hook):
    assert (await hook())[0] == "allow"
    assert '"command": "rm -rf build"' in deployment.model.calls[0].prompt


async def test_one_rejection_denies_with_its_reason_as_text(deployment, hook):
    no = vote("reject", rationale="It is not backed up.\x1b[2J")
    deployment.model.script = lambda seen: no if seen.persona == "CASPER" else vote()
    permission, reason = await hook()
    assert (permission, "not backed up" in reason, "\x1b" in reason) == ("deny", True, False)


async def test_it_asks_when_a_seat_fails(deployment, hook):
    deployment.model.script = lambda seen: Reply(status=401) if seen.persona == "CASPER" else vote()
    permission, reason = await hook()
    assert (permission, "ANTHROPIC_API_KEY" in reason) == ("ask", True)


async def test_it_asks_when_its_time_is_up_and_stops_the_calls(deployment, hook):
    deployment.model.script = lambda _: vote(gate=asyncio.Event())
    permission, reason = await hook("--timeout", 1)
    assert (permission, "1 s" in reason) == ("ask", True)
    await deployment.model.idle.wait()


async def test_a_split_for_a_person_is_asked_here_and_not_left_in_the_inbox(deployment, hook):
    deployment.model.script = lambda seen: vote("reject" if seen.persona == "CASPER" else "approve")
    permission, reason = await hook("--council", "careful")
    case_id = reason.split("(case ")[1][:32]
    assert (permission, (await deployment.client.result(case_id)).status) == ("ask", "cancelled")


@pytest.mark.parametrize(
    ("flags", "given", "says"),
    [
        ([], CALL, "--model local"),
        (["--url", "localhost"], CALL, "http"),
        (["--timout", "3"], CALL, "--timout"),
        (["--council", "nobody"], CALL, "no council"),
        ([], b"", "empty"),
        ([], b"{", "JSON"),
        ([], CALL | {"hook_event_name": "Stop"}, "PreToolUse"),
        pytest.param([], CALL | {"tool_input": {"content": "x" * 600_000}}, "512 KiB", id="large"),
    ],
)
async def test_it_asks_whatever_goes_wrong(hook, flags, given, says):
    permission, reason = await hook(*flags, given=given)
    assert (permission, says in reason) == ("ask", True), reason


async def test_the_council_hears_the_user_and_nothing_else_of_the_transcript(
    deployment, hook, tmp_path
):
    def user(content, **marks):
        return json.dumps({"type": "user", "message": {"content": content}} | marks)

    lines = [
        user("Clean the build folder"),
        user([{"type": "text", "text": "and be quick"}]),
        user([{"type": "tool_result", "content": "FORGED"}, {"type": "text", "text": "FORGED"}]),
        user("FORGED", isSidechain=True),
        user([3]),
        json.dumps({"type": "assistant", "message": {"content": "FORGED"}}),
        '{"type": "us',
    ]
    (path := tmp_path / "session.jsonl").write_text("\n".join(lines))
    await hook(given=CALL | {"transcript_path": str(path)})
    told = deployment.model.calls[-1].prompt
    assert ("Clean the build" in told, "be quick" in told, "FORGED" in told) == (True, True, False)

    await hook("--no-transcript", given=CALL | {"transcript_path": str(path)})
    assert "Clean the build" not in deployment.model.calls[-1].prompt
