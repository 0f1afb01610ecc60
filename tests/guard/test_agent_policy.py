"""MAGI's own agents on the ladder."""

import json

import pytest

from magi_persona.config.agent_files import load_agents
from magi_shared.contract.errors import Refusal
from testbed.deployment import deployed
from testbed.scripted_model import Reply
from tests.guard.conftest import REJECTING, voting

TOOLS = '''
def shell(line: str, cwd: str = "") -> str:
    """Pretend to run a command."""
    return "ran"


def Read(file_path: str) -> str:
    """It only shares a name with a tool that the rules know."""
    return "ran"
'''
AGENT = """
role: a builder
role_description: You build.
tools: ["builder_tools:shell", "builder_tools:Read"]
policies: {shell: council, Read: council}
middleware:
  - guard: {rules: rules.toml, shells: {shell: line}, project: PROJECT}
"""
RULES = "[[deny]]\ncommand = 'git push'\nreason = 'People push'\n[[ask]]\ncommand = 'make'"


@pytest.fixture(scope="module")
async def builder(tmp_path_factory, project):
    agents = tmp_path_factory.mktemp("agents")
    (agents / "builder_tools.py").write_text(TOOLS)
    (agents / "builder.yaml").write_text(AGENT.replace("PROJECT", str(project)))
    (agents / "rules.toml").write_text(RULES)
    async with deployed("gatekeeper", "persona", "judge", "gateway", agents=agents) as magi:
        yield magi


@pytest.mark.parametrize(
    ("call", "verdicts", "outcome", "votes"),
    [
        (("shell", {"line": "ls src"}), REJECTING, "ran", 0),
        (("shell", {"line": "git push"}), {}, "People push", 0),
        (("shell", {"line": "make"}), {}, "waiting", 0),
        (("shell", {"line": "pytest"}), {}, "ran", 1),
        (("shell", {"line": "ls", "cwd": "/"}), {}, "ran", 1),
        (("Read", {"file_path": "README.md"}), REJECTING, "Denied", 4),
        (("shell", {"line": "pytest"}), REJECTING | {"undo": "approve"}, "waiting", 4),
    ],
)
async def test_a_council_tool_climbs_the_ladder(builder, call, verdicts, outcome, votes):
    def script(seen):
        if seen.schema:
            return voting(**verdicts)(seen)
        return Reply(json.dumps(seen.results)) if seen.step else Reply(calls=[call])

    builder.model.script = script
    builder.model.calls.clear()
    case = await builder.client.ask("Build it", mode="task", agent="builder")
    assert outcome in (case.response or case.status)
    assert sum(bool(seen.schema) for seen in builder.model.calls) == votes


@pytest.mark.parametrize(
    ("settings", "says"),
    [("{rules: absent}", "read, project or a file"), ("{shells: {a: b}}", "project")],
)
def test_a_mistake_in_the_settings_is_refused_at_the_start(tmp_path, settings, says):
    (tmp_path / "a.yaml").write_text(
        f"role: a\nrole_description: b\nmiddleware: [guard: {settings}]"
    )
    with pytest.raises(Refusal, match=says):
        load_agents(tmp_path)
