import asyncio
import json
import re
import shlex
from asyncio.subprocess import PIPE

import pytest
from filelock import FileLock

from testbed.processes import MAGI, environment
from testbed.scripted_model import Reply, default
from tests.waiting import eventually

SPLIT = "Go? [CASPER:reject]"


def offered(ran, verb):
    """The command that it printed, as arguments."""
    return shlex.split(re.search(rf"magi ({verb}.*)", ran.err + ran.out)[1])


async def test_a_split_exits_3_with_where_to_act_and_a_ruling_closes_it(deployment, run):
    asked = await run("ask", SPLIT, "--on-split", "human", "--case-id", "split-1")
    assert (asked.code, "NO RULING YET" in asked.out) == (3, True)
    assert f"{deployment.url}/#/cases/split-1" in asked.err
    assert offered(await run("approvals", "--case", "split-1"), "rule") == offered(asked, "rule")

    ruled = await run(*offered(asked, "rule split-1 reject"))
    assert (ruled.code, "Rejected by local: WHY" in ruled.out) == (0, True)
    assert (await run(*offered(asked, "cases wait"))).code == 1
    assert (await run(*offered(asked, "rule split-1 approve"))).code == 2


@pytest.mark.parametrize(("verdict", "code"), [("approve", 0), ("reject", 1)])
async def test_wait_follows_a_person_to_the_right_exit_code(deployment, run, verdict, code):
    flags = ("--on-split", "human", "--case-id", f"wait-{verdict}", "--wait", "--json")
    asking = asyncio.create_task(run("ask", SPLIT, *flags))

    async def listed():
        found = await deployment.http.get(
            "/api/v1/approvals", params={"case_id": f"wait-{verdict}"}
        )
        return found.json()["approvals"]

    await eventually(listed)
    await deployment.client.rule(f"wait-{verdict}", verdict, "I looked.")
    ran = await asking
    assert (ran.code, json.loads(ran.out)["final"]["decided_by"]) == (code, "person")


async def test_a_seats_tool_is_approved_from_another_command(deployment, run):
    def script(seen):
        if seen.tools and not seen.step:
            return Reply(calls=[("pay", {"amount": 5, "memo": "a\u200bb\x1b[2J"})])
        return default(seen)

    deployment.model.script = script
    asked = await run("ask", "Go?", "--council", "five", "--json")
    assert (asked.code, json.loads(asked.out)["status"]) == (3, "waiting")
    assert r'"a\u200bb\u001b[2J"' in asked.err

    assert (await run(*offered(asked, "approvals approve"))).out == "Approved.\n"
    late = await run(*offered(asked, "approvals deny"))
    assert (late.code, "already approved" in late.err) == (2, True)
    assert (await run(*offered(asked, "cases wait"))).code == 0
    assert deployment.model.calls[-1].results[0].content == "paid 5"


async def test_a_case_that_waits_outlives_the_command_even_if_the_folder_was_busy(
    alone, run, tmp_path
):
    (data := tmp_path / "data").mkdir()
    with FileLock(data / "store.lock"):
        asking = asyncio.create_task(run("ask", SPLIT, "--on-split", "human"))
        await asyncio.wait([asking], timeout=1.5)
        assert not alone.calls
    asked = await asking
    assert (asked.code, "http://127.0.0.1:8000/#/cases/" in asked.err) == (3, True)

    ruled = await run(*offered(asked, r"rule \w+ approve"), "--json")
    assert json.loads(ruled.out)["final"]["verdict"] == "approved"


async def test_a_waiting_case_can_be_cancelled(deployment, run):
    await run("ask", SPLIT, "--on-split", "human", "--case-id", "split-2")
    assert (await run("cases", "cancel", "split-2")).code == 0
    assert (await run("cases", "wait", "split-2")).code == 4
    assert "Nothing waits" in (await run("approvals", "list", "--case", "split-2")).err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["approvals", "approve", "../keys"], "not an id"),
        (["approvals", "approve", "no-such"], "No approval"),
        (["approvals", "answer", "no-such", " "], "empty"),
        (["approvals", "--kind", "spilt"], "'split'"),
        (["rule", "nothing", "approve", "--reason", "x"], "no case"),
        (["rule", "nothing", " ", "--reason", "x"], "at least 1 character"),
        (["rule", "nothing", "approve"], "--reason"),
    ],
)
async def test_a_bad_answer_exits_2(deployment, run, arguments, says):
    ran = await run(*arguments)
    assert (ran.code, says in ran.err) == (2, True), ran.err


async def test_chat_stays_with_a_waiting_turn_and_takes_no_answer_from_a_pipe(deploy, tmp_path):
    (tmp_path / "default.yaml").write_text("on_split: human")
    magi = await deploy("gatekeeper", "persona", "judge", "gateway", councils=tmp_path)
    chat = await asyncio.create_subprocess_exec(
        *MAGI, "chat", "--url", magi.url, env=environment(), stdin=PIPE, stdout=PIPE, stderr=PIPE
    )
    chat.stdin.write(f"/judge {SPLIT}\ny\n".encode())
    case_id = (await chat.stderr.readline()).split()[1].decode()
    await magi.client.rule(case_id, "reject", "No.")
    chat.stdin.close()
    out, _ = await chat.communicate()
    assert (chat.returncode, b"REJECTED" in out, magi.model.calls[-1].prompt) == (0, True, "y")
