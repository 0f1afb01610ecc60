"""action.yml, the GitLab template and the pre-commit hook, as the guide uses them."""

import json

import pytest

from tests.cli.forges.jobs import ROOT, examples, loaded
from tests.deploy.tools import output, tool

WORKFLOW, INCLUDE, PRE_COMMIT = examples("pull-requests.md")
ACTION = (ROOT / "action.yml").read_text()


@pytest.mark.slow
def test_actionlint_passes_the_action_and_the_guides_workflows(tmp_path):
    # It reads no steps of an action, so they are given to it as those of a workflow.
    action = loaded(ACTION)
    steps = {
        "on": {
            "workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}
        },
        "jobs": {"action": {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}},
    }
    files = {
        "action.yml": ACTION,
        ".github/workflows/steps.yml": json.dumps(steps, indent=2),
        ".github/workflows/review.yml": WORKFLOW.replace("OWNER/magi@COMMIT", "./"),
        ".github/workflows/gate.yml": examples("gates.md")[0],
    }
    (tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert (
        output(tool("actionlint"), f"-shellcheck={tool('shellcheck')}", home=tmp_path, cwd=tmp_path)
        == ""
    )
