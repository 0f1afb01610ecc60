"""`magi review --post`, from a pull request's first push to its last."""

import re

import pytest

from testbed.scripted_model import Reply
from tests.cli.forges.comments import on_lines, summary
from tests.cli.forges.jobs import THEIRS, check_out_merged
from tests.cli.forges.repository import AFTER, FAULT, PATH
from tests.cli.forges.reviewers import finds_nothing, finds_the_fault

pytestmark = pytest.mark.slow


@pytest.fixture
def review(run, magi, repository, monkeypatch):
    monkeypatch.setenv("MAGI_URL", magi.url)

    async def review(script, *arguments):
        magi.model.script = script
        magi.model.calls.clear()
        return (await run("review", "--post", "--repo", repository.folder, *arguments)).code

    return review


async def test_a_pushed_fix_resolves_the_finding(forge, review, magi):
    assert await review(finds_the_fault) == 1
    assert "It was slow." in magi.model.calls[0].prompt
    (comment,) = await on_lines(forge)
    assert (comment.line, "Certificates are not checked" in comment.body) == (11, True)
    assert "\nverify = True\n```" in comment.body
    assert "MAGI review: rejected" in await summary(forge)

    assert await review(finds_the_fault) == 1
    assert (await on_lines(forge), magi.model.calls) == ([comment], [])

    head = await forge.push({PATH: AFTER.replace(FAULT, "verify = True")})
    assert await review(finds_nothing) == 0
    (comment,) = await on_lines(forge)
    assert f"**Fixed** as of {head[:10]}" in comment.body
    assert re.search(r"review: approved.*Fixed \(1\).*Certificates", await summary(forge), re.S)


async def test_a_dismissal_holds_even_if_the_case_is_gone(forge, review, run):
    await review(finds_the_fault)
    (comment,) = await on_lines(forge)
    await forge.say("stranger", "magi dismiss Trust me", comment)
    assert await review(finds_the_fault) == 1

    await forge.say("maintainer", "magi dismiss It is a test server", comment)
    assert await review(finds_the_fault) == 0
    assert re.search("Dismissed.*maintainer.*It is a test server", await summary(forge), re.S)

    case = re.search(r"case=(\S+)", await summary(forge))[1]
    assert (await run("cases", "delete", case, "--yes")).code == 0
    assert await review(finds_the_fault) == 0
    assert len(await on_lines(forge)) == 1


async def test_a_failure_replaces_an_approval(forge, review):
    assert await review(finds_nothing) == 0
    assert await review(finds_nothing, "no-such-branch") == 2
    assert "MAGI review: no decision" in await summary(forge)

    assert await review(finds_nothing) == 0
    await forge.push({"other.py": "x = 1\n"})
    assert await review(lambda _: Reply(status=401)) in (3, 4)
    assert "approved" not in await summary(forge)


async def test_a_merged_checkout_is_reviewed_as_the_pull_requests_own_commit(github, review, magi):
    check_out_merged(github.repository)
    assert await review(finds_the_fault) == 1
    assert THEIRS not in magi.model.calls[0].prompt
    assert len(await on_lines(github)) == 1


async def test_an_old_commits_job_does_not_pass_on_a_later_commits_merit(github, review):
    faulty = github.repository.head
    await github.push({PATH: AFTER.replace(FAULT, "verify = True")})
    github.repository.git("switch", "-q", "--detach", faulty)
    assert await review(finds_the_fault) == 1
    assert "This run reviewed" in await summary(github)
