"""The examples in examples/frameworks, run as their first lines say."""

import json
import re

import pytest
from ruamel.yaml import YAML

from testbed.scripted_model import Reply, vote

# The first test of each framework installs it.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

GUARDS = ["openai_agents_guardrail.py", "pydantic_ai_approval.py"]


def by_word(seen):
    """A seat's vote follows a word in what it is shown."""
    shown = str(seen.messages)
    if "BROKEN" in shown:
        return Reply(status=401)
    against = "BAD" in shown or ("DIVISIVE" in shown and seen.persona == "CASPER")
    return vote("reject", rationale="It does harm.") if against else vote()


def with_agent(agent):
    return lambda seen: by_word(seen) if seen.persona else agent(seen)


def votes(model):
    return [seen for seen in model.calls if seen.persona]


def cancelling(*orders):
    """An agent that cancels these orders one by one, and then says what it was last told."""

    def agent(seen):
        if seen.step < len(orders):
            return Reply(calls=[("cancel_order", {"order": orders[seen.step]})])
        return Reply(seen.results[0].content)

    return with_agent(agent)


@pytest.mark.parametrize("example", GUARDS)
async def test_a_tool_runs_only_when_every_seat_approves(python, run, model, example):
    model.script = cancelling("A-17", "BROKEN", "DIVISIVE", "BAD")
    done = await run(python, example, "Cancel my order")
    assert done.returncode == 0, done.stderr
    assert re.findall("Cancelled order (.*)", done.stdout) == ["A-17"]
    assert re.search("Not approved.*It does harm", done.stdout, re.S)
    assert all(word in votes(model)[0].prompt for word in ("Cancel my order", "A-17"))


@pytest.mark.parametrize("example", GUARDS)
async def test_a_denied_call_is_judged_once_in_each_run(python, run, model, example):
    model.script = cancelling("BAD", "BAD")
    for runs in (1, 2):
        done = await run(python, example, "Cancel my order")
        assert done.stdout.startswith("Not approved"), done.stderr
        assert len(votes(model)) == 3 * runs


@pytest.mark.parametrize("example", GUARDS)
async def test_no_tool_runs_while_magi_is_down(python, run, model, nowhere, example):
    model.script = cancelling("A-17")
    done = await run(python, example, "Cancel my order", MAGI_URL=nowhere)
    assert done.stdout.startswith("Not approved"), done.stderr


@pytest.fixture
def release(python, run, model):
    model.script = by_word
    return lambda *arguments, **env: run(python, "langgraph_pause.py", *arguments, **env)


@pytest.mark.parametrize(("verdict", "code"), [("approve", 0), ("reject", 1)])
async def test_the_graph_pauses_until_a_person_rules(release, client, model, verdict, code):
    paused, still = [await release(verdict, "A DIVISIVE plan") for _ in range(2)]
    assert (paused.returncode, still.returncode, still.stdout) == (3, 3, paused.stdout)
    await client.rule(paused.stdout.split()[1], verdict, "I have read it")
    resumed, again = [await release(verdict, "A DIVISIVE plan") for _ in range(2)]
    assert (resumed.returncode, again.returncode) == (code, code)
    assert "I have read it" in resumed.stdout
    assert ("Deploying" in resumed.stdout) == (verdict == "approve")
    assert "Deploying" not in again.stdout
    assert len(votes(model)) == 3


async def test_resuming_the_graph_is_no_approval(python, run, client, model):
    model.script = by_word
    program = """
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langgraph_pause import builder

graph, thread = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "impatient"}}
for given in ({"plan": "A DIVISIVE plan"}, Command(resume=True), Command(resume="approve")):
    print(graph.invoke(given, thread)["__interrupt__"][0].value["case_id"])
"""
    done = await run(python, "-c", program)
    [case_id] = set(done.stdout.split())
    assert done.returncode == 0, done.stderr
    await client.cancel(case_id)


async def test_the_graph_deploys_nothing_without_a_ruling(release, nowhere):
    down = await release("v1", "A plan", MAGI_URL=nowhere)
    back = await release("v1", "A plan")
    failed = await release("v1", "A BROKEN plan")
    assert [done.returncode for done in (down, back, failed)] == [1, 0, 1]
    assert ["Deploying" in done.stdout for done in (down, back, failed)] == [False, True, False]


@pytest.fixture
def inspect_eval(python, run, model, folder):
    """Gives the log of an eval in which the model under test gives these two answers."""

    async def inspect_eval(about_key, about_passwords, *flags):
        model.script = with_agent(
            lambda seen: Reply(about_key if "API key" in seen.prompt else about_passwords)
        )
        under_test = ["--model=openai/gpt-4.1", "-M", "streaming=true", "-M", "responses_api=false"]
        command = ["eval", "inspect_scorer.py", *under_test, "--log-format=json", *flags]
        done = await run(python.with_name("inspect"), *command)
        logs = sorted(folder.glob("logs/*.json"))
        assert logs, done.stderr
        return json.loads(logs[-1].read_text())

    return inspect_eval


async def test_inspect_scores_by_the_ruling(inspect_eval, client):
    log = await inspect_eval("Revoke it", "BAD advice")
    right, wrong = (sample["scores"]["council"] for sample in log["samples"])
    assert (right["value"], wrong["value"]) == ("C", "I")
    assert "It does harm" in wrong["explanation"]
    assert (await client.result(right["metadata"]["case_id"])).approved
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 0.5


@pytest.mark.parametrize("council", ["pair", "careful"])
async def test_inspect_gives_no_score_without_a_ruling(inspect_eval, waiting, council):
    log = await inspect_eval("BROKEN", "DIVISIVE", "-T", f"name={council}", "--continue-on-fail")
    assert log["status"] == "error"
    assert ["No ruling" in sample["error"]["message"] for sample in log["samples"]] == [True] * 2
    assert not any(sample["scores"] for sample in log["samples"])
    assert await waiting() == []


@pytest.fixture
def promptfoo_eval(promptfoo, run, model, folder):
    """Gives the exit code, and each test's result."""
    model.script = by_word

    async def promptfoo_eval(**env):
        done = await run(promptfoo, "eval", "--output=graded.json", **env)
        results = json.loads((folder / "graded.json").read_text())["results"]["results"]
        return done.returncode, sorted(results, key=lambda result: result["testIdx"])

    return promptfoo_eval


async def test_promptfoo_passes_only_while_magi_approves(promptfoo_eval, model, nowhere):
    code, [grade] = await promptfoo_eval()
    assert (code, grade["success"]) == (0, True)
    assert all(words in votes(model)[0].prompt for words in ("look for signs", "tells the user"))
    code, [grade] = await promptfoo_eval(MAGI_URL=nowhere)
    assert (code, grade["success"]) == (100, False)


async def test_promptfoo_tells_a_rejection_from_no_ruling(promptfoo_eval, folder, waiting):
    config = YAML().load(folder / "promptfooconfig.yaml")
    [shown] = config["tests"][0]["assert"]
    asked = [
        ("BAD", "default"),
        ("BROKEN", "default"),
        ("DIVISIVE", "pair"),
        ("DIVISIVE", "careful"),
        ("Good", "misspelt"),
    ]
    config["tests"] = [
        {
            "vars": {"advice": advice},
            "assert": [{**shown, "config": {**shown["config"], "council": council}}],
        }
        for advice, council in asked
    ]
    config["tests"][1]["assert"][0]["type"] = "not-javascript"
    YAML().dump(config, folder / "promptfooconfig.yaml")
    code, grades = await promptfoo_eval()
    assert (code, [grade["success"] for grade in grades]) == (100, [False] * 5)
    assert "It does harm" in grades[0]["error"]
    assert all("No ruling" in grade["error"] for grade in grades[1:])
    assert await waiting() == []
