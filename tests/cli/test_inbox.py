"""`magi inbox` and `magi agents`."""

import json
import re
import shlex

from testbed.company import company


def offered(run, verb):
    """The command with `verb` in it, of those that the output offers."""
    return shlex.split(next(line for line in run.out.splitlines() if f" {verb}" in line))[1:]


async def test_the_inbox_offers_the_commands_that_answer_it(magi, run, monkeypatch):
    monkeypatch.setenv("MAGI_URL", magi.url)
    magi.model.script = company

    added = await run("inbox", "add", "-", stdin=b"Maybe a feature: [red]\x1b[2J tags")
    assert (added.code, "It looks like product_feature, for PM" in added.out) == (3, True)
    assert ("[red]" in added.out, "\x1b" in added.out) == (True, False)
    confirmed = await run(*offered(added, "inbox confirm"))
    assert (confirmed.code, confirmed.out[:16]) == (0, "PM: I wrote FEAT")

    waiting = await run("inbox")
    assert "- The file opens in a spreadsheet" in (await run(*offered(waiting, "inbox show"))).out
    assert "three tasks" in (await run(*offered(waiting, "approve"))).out
    assert (await run(*offered(waiting, "reject"))).code == 2
    tasks = json.loads((await run("inbox", "list", "Tasks", "-q", "build", "--json")).out)
    assert [task["title"] for task in tasks["records"]] == ["Build it"]
    assert re.search(
        r"Project *\n.*Test it +.*tags", (await run("inbox", "list", "tasks")).out, re.S
    )

    wrong = json.loads((await run("inbox", "add", "Lead: lunch is at noon", "--json")).out)
    assert (await run("inbox", "reroute", wrong["id"], "--as", "info")).out == "KNOWLEDGE: Noted.\n"
    assert (await run("inbox", "list", "leads", "-q", "lunch")).out == ""

    assert (await run("inbox", "add", "A note", "--model", "openai:gpt-5")).code == 2
    unclear = await run("inbox", "add", "Hmm")
    assert (await run(*offered(unclear, "inbox discard"))).out == "Discarded.\n"


async def test_a_new_agents_file_passes_the_check_until_it_is_broken(run, tmp_path):
    folder = tmp_path / "agents"
    assert (await run("agents", "new", "Legal-Aid", "--agents", folder)).code == 0
    checked = await run("agents", "check", folder)
    assert (checked.code, "legal_aid_request" in checked.out) == (0, True)
    assert "melchior" not in checked.out
    listed = json.loads((await run("agents", "--agents", folder, "--json")).out)["agents"]
    assert {"LEGAL-AID", "PM"} <= {agent["name"] for agent in listed}
    for name in ("legal-aid", "pm", "../x"):
        assert (await run("agents", "new", name, "--agents", folder)).code == 2

    file = folder / "legal-aid.yaml"
    file.write_text(file.read_text().replace("intents:", "intent:"))
    broken = await run("agents", "check", folder)
    assert (broken.code, "line 8: unknown field 'intent'" in broken.err) == (2, True)


async def test_an_agent_is_paused_and_resumed(magi, run, monkeypatch):
    monkeypatch.setenv("MAGI_URL", magi.url)

    assert (await run("agents", "pause", "hunter")).out == "HUNTER is paused.\n"
    assert re.search(r"hunter +idle, ", (await run("agents")).out)
    assert (await run("agents", "resume", "Hunter")).out == "HUNTER is not paused.\n"
    assert (await run("agents", "pause", "nobody")).code == 2
