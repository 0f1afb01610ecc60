"""What users stored with the first release, and wrote against it, works with today's code."""

import json
from pathlib import Path

import pytest

from magi import Client
from testbed.scripted_model import Reply, ScriptedModel, default

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

HERE = Path(__file__).parent
AGENTS = f"--agents={HERE / 'agents'}"
SPLIT, BAD = "[CASPER:reject]", "[MELCHIOR:reject] [BALTHASAR:reject] [CASPER:reject]"
COUNCILS = ("default", "code-review", "tool-guard")


def script(seen):
    if "pay" not in seen.tools:
        return default(seen)
    steps = [
        ("write_file", {"path": "/plan.md", "content": "Pay Ada"}),
        ("pay", {"to": "Ada"}),
        ("read_file", {"path": "/invoice.txt"}),
    ]
    if seen.step < len(steps):
        return Reply(reasoning="Next.", calls=[steps[seen.step]])
    return Reply(f"Done: {seen.results[0].content}")


@pytest.fixture
async def model():
    async with ScriptedModel(script) as model:
        yield model
    assert not model.objections


def commands(release, folder, env):
    async def magi(*arguments, code=0):
        done = await release.run(*arguments, env=env, cwd=folder)
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return magi


def write_cases(folder):
    rows = [
        f"Ship {n}? {marks},{label}"
        for n in range(6)
        for marks, label in [("", "approve"), (BAD, "reject")]
    ]
    (folder / "cases.csv").write_text("\n".join(["question,label", *rows]))


async def hashes(client):
    """Of each built-in council, on Claude and on a server of OpenAI's format."""
    elsewhere = {name: {"model_id": "openai:llama"} for name in ("melchior", "balthasar", "casper")}
    asked = [{"council": name} for name in COUNCILS] + [{"agent_configs": elsewhere}]
    results = [await client.ask("Who sits?", context="+ x", **fields) for fields in asked]
    return [(result.final or result.proposed).council.sha256 for result in results]


async def test_a_data_folder_opens_whole_and_its_open_work_is_finished(
    released, today, model, tmp_path
):
    data = tmp_path / "data"
    env = model.env | {"MAGI_DATA_DIR": str(data), "MAGI_MODELS": "openai:llama"}
    old, new = commands(released, tmp_path, env), commands(today, tmp_path, env)
    write_cases(tmp_path)
    (tmp_path / "invoice.txt").write_text("Ada, 40 dollars")

    async with released.up(data, AGENTS, env=env) as up, Client(up.url) as client:
        released_hashes = await hashes(client)
        ruling = await old("ask", "Ship it?", "--json")
        talk = ["--mode=followup", f"--conversation={ruling['conversation_id']}"]
        await old("ask", "Why?", *talk)
        split = await old("ask", f"Ship? {SPLIT}", "--on-split=human", "--json", code=3)
        await old("label", ruling["case_id"], "wrong", "--note=It broke the build")
        await old("batch", "cases.csv", "--out=ruled.csv")
        await old("calibrate", "ruled.csv", "--max-error=0.3", "--confidence=0.9")
        task = await old("task", "Pay", "--agent=payer", "-f", "invoice.txt", "--json", code=3)
        stored = await client.result(ruling["case_id"])
        story = [event async for event in client.events(ruling["case_id"])]
        key = (await old("keys", "create", "--owner=ci")).strip()
        listed = await old("cases", "list", "--json")
        await old("backup", "released.backup")

    async with today.up(data, AGENTS, env=env) as up, Client(up.url, api_key=key) as client:
        relisted = (await new("cases", "list", "--json"))["cases"]
        assert [{key: case[key] for key in listed["cases"][0]} for case in relisted] == listed[
            "cases"
        ]
        assert await new("cases", "show", stored.case_id, "--json") == stored.model_dump(
            mode="json"
        )
        recorded = (await new("record", stored.case_id)).splitlines()[1:]
        assert [json.loads(line)["type"] for line in recorded] == [event.type for event in story]
        assert "It broke the build" in await new("label", stored.case_id)

        model.calls.clear()
        await new("batch", "cases.csv", "--out=ruled.csv")
        assert not model.calls
        await new("ask", "And then?", *talk)
        assert "Why?" in [text for _, text in model.calls[-1].messages]

        assert await hashes(client) == released_hashes
        assert (await client.ask("Ship it?")).approved
        assert (await client.ask(f"Ship it? {SPLIT}")).waiting.reason == "calibration"

        await new("rule", split["case_id"], "approve", "--reason=Fine")
        [approval] = [each for each in await waiting(new) if each["case_id"] == task["case_id"]]
        await new("approvals", "approve", approval["id"])
        assert "Ada, 40 dollars" in await new("task", "follow", task["case_id"])
        assert "Paid Ada for local, with 2 files" in json.dumps(model.calls[-1].body)

    await new("restore", "released.backup", "--data-dir=restored")
    shown = await new("cases", "show", stored.case_id, "--data-dir=restored", "--json")
    assert shown == stored.model_dump(mode="json")


async def waiting(magi):
    return (await magi("approvals", "--json"))["approvals"]


async def test_its_client_and_commands_work_against_today_s_server(
    released, today, model, tmp_path
):
    write_cases(tmp_path)
    async with today.up(tmp_path / "data", AGENTS, env=model.env) as up, Client(up.url) as client:
        env = {"MAGI_URL": up.url, "MAGI_DATA_DIR": str(tmp_path / "none")}
        old = commands(released, tmp_path, env)
        program = await released.run_program(released.python, HERE / "client_program.py", env=env)
        assert (program.stdout, program.stderr) == ("approved\n", "")

        await old("ask", f"Ship it? {BAD}", "--format=markdown", code=1)
        await old("batch", "cases.csv", "--out=ruled.csv")
        await old("eval", "ruled.csv")
        task = await old("task", "Pay", "--agent=payer", "--json", code=3)
        await old("approvals", "deny", (await waiting(old))[0]["id"], "--reason=No")
        await old("task", "follow", task["case_id"])
        for listing in (["councils"], ["models"], ["agents"], ["cases", "list"], ["inbox"]):
            await old(*listing)

        later = await client.submit("Ship it?", background=True)
        await old("cases", "wait", later)
        await old("record", later, "-o", "later.jsonl")
        await old("cases", "export", later)
