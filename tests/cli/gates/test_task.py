import asyncio
import json
import os
import re
import shlex

import pytest

from testbed.processes import MAGI, environment
from testbed.scripted_model import Reply
from tests.waiting import eventually


def steps(*replies):
    return lambda seen: replies[min(seen.step, len(replies) - 1)]


def plan(*statuses):
    todos = [{"content": f"Part {n}", "status": status} for n, status in enumerate(statuses, 1)]
    return "write_todos", {"todos": todos}


async def test_a_task_takes_files_shows_its_work_and_hands_over_what_it_made(
    deployment, run, tmp_path
):
    (tmp_path / "src" / "deep").mkdir(parents=True)
    (tmp_path / "src" / "deep" / "a #1.txt").write_text("alpha")
    (tmp_path / "src" / ".env").write_text("secret")
    main = steps(
        Reply("First\n\x1b[2Ja plan.", calls=[plan("in_progress", "pending")]),
        Reply(calls=[("read_file", {"path": "/src/deep/a #1.txt"})]),
        Reply(calls=[("task", {"description": "Count them"})]),
        Reply(calls=[("write_file", {"path": "/report.md", "content": "ok"})]),
        Reply(calls=[plan("completed", "completed")]),
        Reply("All [bold]done\x07"),
    )
    deployment.model.script = lambda s: Reply("One.") if s.prompt == "Count them" else main(s)
    ran = await run("task", "Review it", "-f", tmp_path / "src", "-o", tmp_path / "out")

    assert (ran.code, ran.out) == (0, "All [bold]done\ufffd\n"), ran.err
    assert "alpha" in deployment.model.calls[2].results[0].content
    for shown in (
        "Sub-agent finished: One.",
        "✔ Part 2",
        "2 of 2 done",
        "step 7 · $",
        "→ read_file",
    ):
        assert shown in ran.err
    assert ("\x1b" in ran.err, "paused" in ran.err) == (False, False)
    saved = {p.name: p.read_text() for p in (tmp_path / "out").rglob("*") if p.is_file()}
    assert saved == {"a #1.txt": "alpha", "report.md": "ok"}

    task_id = re.search(r"Task (\w+)", ran.err)[1]
    assert "/report.md" in (await run("task", "files", task_id)).out
    again = ("task", "download", task_id, "report.md", "-o")
    assert "not empty" in (await run(*again, tmp_path / "out")).err
    (tmp_path / "src" / "report.md").symlink_to(tmp_path / "elsewhere")
    assert "leads out" in (await run(*again, tmp_path / "src", "--force")).err
    assert "Saved 1 file " in (await run(*again, tmp_path / "one")).err


async def test_criteria_are_checked_and_shown(deployment, run):
    def script(seen):
        findings = [{"criterion": "", "met": met, "evidence": "Seen."} for met in (True, False)]
        checked = {"criteria": findings, "percentage": 50, "next_steps": [], "blockers": ["No key"]}
        return Reply(json.dumps(checked) if seen.schema else "I tried.")

    deployment.model.script = script
    ran = await run("task", "Ship it", "-c", "It builds", "-c", "It is signed", "--budget", 2)
    assert ran.code == 4
    for shown in ("Met: It builds", "│ Not met: It is signed", "50% done. Blocked by: No key"):
        assert shown in ran.err


async def test_a_limit_stops_it_and_a_snapshot_goes_on_from_there(deployment, run):
    deployment.model.script = steps(Reply(calls=[plan("pending")]), Reply("Finished."))
    stopped = await run("task", "Plan it", "--max-steps", 1, "--json")
    result = json.loads(stopped.out)
    assert (stopped.code, result["error"]["code"]) == (4, "max_steps")

    ran = await run("task", "Go on", "--snapshot", result["case_id"])
    assert (ran.code, ran.out, "○ Part 1" in ran.err) == (0, "Finished.\n", True)
    assert result["case_id"] in (await run("task", "list")).out


async def test_a_detached_task_is_paused_told_something_and_resumed(deployment, run):
    gate = asyncio.Event()
    deployment.model.script = steps(
        Reply("Hm.", calls=[plan("pending")], gate=gate), Reply("Heard.")
    )
    task_id = (await run("task", "Work", "--detach")).out.strip()
    await eventually(lambda: deployment.model.calls)
    assert (await run("task", "pause", task_id)).code == 0
    gate.set()

    paused = await run("task", "follow", task_id)
    assert (paused.code, f"magi task resume {task_id}" in paused.err) == (3, True)
    assert (await run("task", "message", task_id, "-", stdin=b"Use metric")).code == 0
    resumed = await run("task", "resume", task_id)
    assert (resumed.code, resumed.out) == (0, "Heard.\n")
    assert "Use metric" in deployment.model.calls[-1].prompt


@pytest.mark.slow
async def test_with_no_server_a_question_outlives_the_command(alone, run, folders):
    alone.script = steps(Reply(calls=[("inquire", {"question": "Which bill?"})]), Reply("Done."))
    asked = await run(
        "task", "Pay", "--agent", "cashier", "--agents", folders["agents"], stdin=b"y"
    )
    assert (asked.code, "Which bill?" in asked.err) == (3, True)
    answer, follow = (shlex.split(line)[1:] for line in re.findall(r"  (magi .*)", asked.err))

    assert "magi task follow" in (await run(*answer)).err
    assert "no agent 'cashier'" in (await run(*follow[:3])).err
    assert ((await run(*follow)).out, alone.calls[-1].results[0].content) == ("Done.\n", "TEXT")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ([], "--model local"),
        (["--budget", "0"], "budget_usd"),
        (["--detach"], "magi up"),
        (["--file", "/nowhere"], "/nowhere"),
        (["--agent", "nobody"], "no agent"),
        (["--snapshot", "a@b"], "snapshot"),
        (["--output", "/"], "not empty"),
    ],
)
async def test_bad_input_exits_2(run, flags, says):
    ran = await run("task", "Work", *flags)
    assert (ran.code, says in ran.err) == (2, True), ran.err


@pytest.mark.slow
async def test_at_a_terminal_it_prompts_and_ctrl_c_pauses(deployment):
    pty = pytest.importorskip("pty")
    pay = [("pay", {"amount": amount}) for amount in range(1, 5)]
    deployment.model.script = steps(
        Reply(calls=pay[:2]),
        Reply(calls=[("inquire", {"question": "More?"})]),
        Reply(calls=pay[2:3]),
        Reply(calls=pay[3:]),
    )
    ours, theirs = pty.openpty()
    shown = bytearray()
    loop = asyncio.get_running_loop()
    loop.add_reader(ours, lambda: shown.extend(os.read(ours, 65536)))

    async def sees(*texts):
        for text in map(str.encode, texts):
            await eventually(lambda text=text: text in shown, within_s=60)
            del shown[: shown.index(text) + len(text)]

    env = environment({"MAGI_URL": deployment.url, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"})
    os.write(ours, b"y\n")
    task = await asyncio.create_subprocess_exec(
        *MAGI, "task", "Pay", "--agent=cashier", env=env, stdin=theirs, stdout=theirs, stderr=theirs
    )
    try:
        for texts, keys in [
            (["Approval", "Approve?"], b"n\r"),
            (["Why not?"], b"Too dear\r"),
            (["Approval", "Approve?"], b"yes\r"),
            (["Question", "Your answer"], b"One more\r"),
        ]:
            await sees(*texts)
            os.write(ours, keys)
        await sees("Approval", "Approve?")
        listed = (await deployment.http.get("/api/v1/approvals?kind=approval")).json()["approvals"]
        await deployment.client.approve(listed[-1]["id"], False, "Elsewhere")
        await sees("Elsewhere", "Approval", "Approve?")
        os.write(ours, b"\x03")
        await sees("magi task resume")
        assert await task.wait() == 130
    finally:
        if task.returncode is None:
            task.kill()
            await task.wait()
        loop.remove_reader(ours)
        os.close(ours)
        os.close(theirs)
    first = sorted(deployment.model.calls[1].results, key=lambda result: result.is_error)
    assert ("paid" in first[0].content, "Too dear" in first[1].content) == (True, True)
    assert deployment.model.calls[2].results[0].content == "One more"
