"""action.yml, the GitLab template and the pre-commit hook, as the guide uses them."""

import json

import pytest

from testbed.processes import MAGI
from tests.cli.forges.comments import on_lines, summary
from tests.cli.forges.jobs import ROOT, check_out_merged, examples, loaded, shell
from tests.cli.forges.reviewers import finds_the_fault
from tests.deploy.tools import output, tool

pytestmark = pytest.mark.slow

WORKFLOW, INCLUDE, PRE_COMMIT = examples("pull-requests.md")
ACTION = (ROOT / "action.yml").read_text()
TEMPLATE = (ROOT / "templates/review.yml").read_text()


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


async def test_the_actions_review_step_posts_and_goes_on_from_its_data(magi, github, tmp_path):
    (step,) = [one for one in loaded(ACTION)["runs"]["steps"] if one.get("name") == "Review"]
    (tmp_path / "magi/bin").mkdir(parents=True)
    (tmp_path / "magi/bin/magi").symlink_to(MAGI[0])
    await github.push({"docs/a b.md": "Words\n"})
    inputs = {"FAIL_ON": "medium", "MAX_COST": "2", "EXCLUDE": "docs/**\n\n*.txt\n"}
    env = {
        "GITHUB_WORKSPACE": str(github.repository.folder),
        "MAGI_DATA_DIR": str(tmp_path / "data"),
        **inputs,
        **magi.model.env,
    }
    magi.model.script = finds_the_fault
    first = await shell(step["run"], tmp_path, tmp_path, env)
    assert first.returncode == 1, first.stdout
    stop, *_, resume = first.stdout.splitlines()
    assert resume == stop.replace("stop-commands::", "") + "::"
    assert "Excluded: docs/a b.md" in await summary(github)

    magi.model.calls.clear()
    assert (await shell(step["run"], tmp_path, tmp_path, env)).returncode == 1
    assert (len(await on_lines(github)), magi.model.calls) == (1, [])


async def test_the_templates_script_posts_and_trusts_no_committed_cache(magi, gitlab, tmp_path):
    header, jobs = map(loaded, TEMPLATE.split("\n---\n"))
    assert loaded(INCLUDE)["include"][0]["inputs"].keys() <= header["spec"]["inputs"].keys()
    await gitlab.push({".magi-review/planted": "A forged review\n"})
    env = {
        "CI_PROJECT_DIR": str(gitlab.repository.folder),
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": check_out_merged(gitlab.repository),
        "FAIL_ON": "high",
        "MAGI_URL": magi.url,
    }
    magi.model.script = finds_the_fault
    ran = await shell(jobs["magi-review"]["script"][0], tmp_path, tmp_path, env)
    assert (ran.returncode, len(await on_lines(gitlab))) == (1, 1), ran.stderr
    assert not (gitlab.repository.folder / ".magi-review/planted").exists()


async def test_the_hook_stops_a_commit(magi, repository, tmp_path):
    (hook,) = loaded((ROOT / ".pre-commit-hooks.yaml").read_text())
    (used,) = loaded(PRE_COMMIT)["repos"][0]["hooks"]
    assert used["id"] == hook["id"]
    repository.git("reset", "-q", "--soft", "main")
    magi.model.script = finds_the_fault
    command = " ".join([hook["entry"], *used["args"]])
    ran = await shell(command, repository.folder, tmp_path, {"MAGI_URL": magi.url})
    assert (ran.returncode, "Certificates are not checked" in ran.stdout) == (1, True)
