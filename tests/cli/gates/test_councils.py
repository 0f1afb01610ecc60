import asyncio
import json

from testbed.scripted_model import Reply, default, vote


async def test_any_number_of_seats_is_shown_with_their_tools(deployment, run):
    def script(seen):
        if seen.tools and not seen.step:
            return Reply("Checking.", calls=[("look", {"where": "the books"})])
        return default(seen)

    deployment.model.script = script
    ran = await run("ask", "Pay?", "--council", "FIVE")

    assert ran.code == 0
    for shown in ("MELCHIOR-1", "MELCHIOR-2", "CASPER-4", "CASHIER-5", "Checking.", "→ look"):
        assert shown in ran.out
    assert ran.out.count("✔ APPROVE") == 5


async def test_a_debate_shows_each_round_and_who_changed(deployment, run):
    def script(seen):
        first = len(deployment.model.calls) <= 3
        return vote("reject" if first and seen.persona == "CASPER" else "approve")

    deployment.model.script = script
    ran = await run("ask", "Go?", "--on-split", "debate")
    first, second = ran.out.split("Round 2")

    assert (ran.code, "✘ REJECT" in first, "✘ REJECT" in second) == (0, True, False)
    assert "CASPER-3 changed sides" in second


async def test_a_seat_that_was_not_waited_for_is_shown_as_not_cast(deployment, run):
    deployment.model.script = lambda s: vote(
        gate=asyncio.Event() if s.persona == "CASPER" else None
    )
    ran = await run("ask", "Go?", "--early")
    assert (ran.code, ran.out.count("NOT CAST")) == (0, 1)


async def test_an_attachment_reaches_every_seat(deployment, run, tmp_path):
    (tmp_path / "terms.txt").write_text("No refunds.")
    assert (await run("ask", "Sign?", "--attach", tmp_path / "terms.txt")).code == 0
    assert ["No refunds." in str(call.messages) for call in deployment.model.calls] == [True] * 3
    missing = await run("ask", "Sign?", "--attach", tmp_path / "none.pdf")
    assert (missing.code, "none.pdf" in missing.err) == (2, True)


async def test_the_same_id_gives_the_same_case(deployment, run):
    for _ in range(2):
        assert (await run("ask", "Go?", "--case-id", "commit-1")).code == 0
    assert len(deployment.model.calls) == 3
    assert (await run("ask", "Stop?", "--case-id", "commit-1")).code == 2


async def test_a_named_council_takes_only_the_model_that_it_runs_on(deployment, run):
    ask = ("ask", "Go?", "--council", "code-review", "--model")
    assert (await run(*ask, deployment.settings.model)).code == 0
    other = await run(*ask, "openai:other")
    assert (other.code, "openai:other" in other.err) == (2, True)


async def test_bad_choices_exit_2_before_anything_starts(run, folders, tmp_path):
    own = ("--agents", folders["agents"], "--councils", folders["councils"])
    for flags, says in [
        (["--council", "six"], "Choose from"),
        (["--council", "five", "--councils", folders["councils"]], "no agent 'cashier'"),
        (["--council", "five", "--context", "-", *own], "--model local"),
        (["--mode", "task"], "--model local"),
        (["--on-split", "coin"], "'human'"),
        (["--json", "--format", "markdown"], "not both"),
    ]:
        ran = await run("ask", "Go?", *flags, stdin=b"diff")
        assert (ran.code, ran.out, says in ran.err) == (2, "", True), ran.err
    assert not (tmp_path / "data").exists()


async def test_councils_lists_a_servers_or_a_folders(deployment, run, tmp_path):
    shown = (await run("councils")).out
    assert all(part in shown for part in ("tool-guard (unanimous)", "weight 2", "CASHIER-5 · veto"))
    (tmp_path / "solo.yaml").write_text("seats: [casper]")
    listed = json.loads((await run("councils", "--councils", tmp_path, "--json")).out)["councils"]
    assert {"default", "solo"} <= {council["name"] for council in listed}


async def test_material_needs_no_default_model_where_each_seat_has_its_own(
    alone, run, tmp_path, monkeypatch
):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    (tmp_path / "own.yaml").write_text('seats: [{agent: casper, model: "openai:gpt-5"}]')
    flags = ("--councils", tmp_path, "--council", "own", "--context", "-")
    assert (await run("ask", "Merge?", *flags, stdin=b"diff")).code == 0
    assert [call.model for call in alone.calls] == ["gpt-5"]
