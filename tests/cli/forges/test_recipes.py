"""The shell of each recipe in docs/guides/gates.md, on a real repository."""

import pytest

from testbed.scripted_model import vote
from tests.cli.forges.jobs import THEIRS, check_out_merged, examples, loaded, shell
from tests.cli.forges.repository import FAULT
from tests.cli.forges.stand_in import TOKEN
from tests.deploy.tools import tool

pytestmark = pytest.mark.slow

GITHUB, GITLAB, PRE_COMMIT = map(loaded, examples("gates.md"))
MARKER = "<!-- magi-gate -->"


def on_github(forge, temp):
    *_, ask, comment = GITHUB["jobs"]["council"]["steps"]
    env = {
        "RUNNER_TEMP": str(temp),
        "MARKER": comment["env"]["MARKER"],
        "NUMBER": "7",
        # What `gh` sends to any host but GitHub's own.
        "GH_ENTERPRISE_TOKEN": TOKEN,
        "GH_HOST": forge.origin.removeprefix("http://"),
        "GH_NO_UPDATE_NOTIFIER": "1",
        "DO_NOT_TRACK": "1",
    }
    return ask["run"], comment["run"], env, [tool("gh")]


def on_gitlab(forge, temp):
    job = GITLAB["council"]
    env = {
        "RULING": str(temp / "ruling.md"),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": forge.repository.base,
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": forge.repository.git("rev-parse", "main"),
    }
    return job["script"][-1], job["after_script"][-1], env, []


@pytest.mark.parametrize(
    ("forge", "recipe"), [("github", on_github), ("gitlab", on_gitlab)], indirect=["forge"]
)
async def test_each_run_rewrites_the_gates_own_comment(magi, forge, recipe, tmp_path_factory):
    async def job(verdict, url=magi.url):
        magi.model.script = lambda _: vote(verdict)
        temp = tmp_path_factory.mktemp("job")
        ask, comment, env, programs = recipe(forge, temp)
        asked = await shell(ask, forge.repository.folder, temp, env | {"MAGI_URL": url})
        posted = await shell(comment, temp, temp, env, programs)
        assert posted.returncode == 0, posted.stderr
        return asked.returncode, forge.said[2].body.split("\n")[2]

    check_out_merged(forge.repository)
    await forge.say("stranger", f"{MARKER} Mine")
    await forge.say(forge.account, "An earlier workflow's")
    assert await job("reject") == (1, "### MAGI: rejected (否決)")
    prompt = magi.model.calls[0].prompt
    assert (f"+{FAULT}" in prompt, THEIRS in prompt) == (True, False)

    await forge.say(forge.account, "A later workflow's")
    assert await job("approve") == (0, "### MAGI: approved (承認)")
    assert await job("approve", url="not a URL") == (2, "### MAGI: no decision")
    others = [one.body for one in forge.said if one.id != 3]
    assert others == [f"{MARKER} Mine", "An earlier workflow's", "A later workflow's"]


async def test_a_rejection_stops_the_commit(magi, repository, tmp_path):
    magi.model.script = lambda seen: vote("reject" if f"+{FAULT}" in seen.prompt else "approve")
    repository.git("reset", "-q", "--soft", "main")
    hook = PRE_COMMIT["repos"][0]["hooks"][0]["entry"]
    assert (await shell(hook, repository.folder, tmp_path, {"MAGI_URL": magi.url})).returncode == 1
