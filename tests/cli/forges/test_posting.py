"""What `--post` leaves on a pull request, on each forge."""

import asyncio

import pytest
from aiohttp import web

from magi._cli.actions.review_posting import posting
from magi._forges.address import Address, at_url
from magi_shared.contract.errors import Refusal
from tests.cli.forges.repository import AFTER, FAULT, PATH
from tests.cli.forges.results import finding, reviewed, undecided
from tests.waiting import eventually


async def post(*findings, url=None, **rest):
    async with posting(url) as pull:
        await pull.post(reviewed(*findings, **{"head": pull.head} | rest))
    return pull


async def summary(forge):
    (one,) = [c for c in await forge.comments() if c.author == forge.account and not c.line]
    return one.body


async def on_lines(forge):
    return [c for c in await forge.comments() if c.author == forge.account and c.line]


async def test_a_finding_is_posted_once_and_then_marked_as_fixed(forge):
    first = await post(finding())
    assert (first.previous, first.base) == (None, forge.repository.base)
    assert first.description == "Tune\n\nIt was slow."
    (comment,) = await on_lines(forge)
    assert (comment.line, "\nverify = True\n```" in comment.body) == (11, True)
    assert "MAGI review: rejected" in await summary(forge)
    assert "anyone on the path" not in await summary(forge)

    before = await forge.comments()
    assert (await post(finding(), url=forge.url)).previous == "one"
    assert await forge.comments() == before

    head = await forge.push({PATH: AFTER.replace(FAULT, "verify = True")})
    await post(case="two", fixed=[finding(state="fixed")])
    (closed,) = await on_lines(forge)
    assert f"**Fixed** as of {head[:10]}" in closed.body
    assert closed.resolved == ("merge_requests" in forge.url)
    assert "MAGI review: approved" in await summary(forge)

    await forge.push({PATH: AFTER})
    assert (await post(finding(), case="three")).previous == "two"
    assert await on_lines(forge) == [comment]


async def test_only_its_own_summary_is_read_and_updated(forge):
    await post(case="real")
    forged = (await summary(forge)).replace("case=real", "case=forged")
    await forge.say("stranger", forged)
    await forge.say(forge.account, f"Another workflow's comment\n\n{forged}")
    theirs = (await forge.comments())[1:]

    assert (await post(finding(line=40, end_line=40))).previous == "real"
    ours, *others = await forge.comments()
    assert ("rejected" in ours.body, others) == (True, theirs)


async def test_no_approval_outlives_a_run_that_fails(forge):
    async def fail(error):
        async with posting():
            # This is what a killed run leaves.
            assert "no decision yet" in await summary(forge)
            raise error

    for error, told in [
        (Refusal("invalid_request", "No such commit"), "No such commit"),
        (RuntimeError("a secret"), "job's log"),
        (asyncio.CancelledError(), "job's log"),
    ]:
        await post()
        with pytest.raises(type(error)):
            await fail(error)
        left = await summary(forge)
        assert ("approved" in left, "a secret" in left, told in left) == (False, False, True)

    await post()
    async with posting() as pull:
        await pull.post(undecided())
    assert "no decision\n\n> The model's key was refused" in await summary(forge)
    assert (await post()).previous == "one"


async def test_a_run_that_a_push_overtook_leaves_the_later_ruling(forge):
    async with posting() as slow:
        await forge.push({"other.py": "x = 1\n"})
        await post(finding(), case="later")
        later = await forge.comments()
        await slow.post(reviewed(head=slow.head))
    assert await forge.comments() == later

    await post(head=slow.head, case="again")
    assert await forge.comments() == later

    await forge.push({"other.py": "x = 2\n"})
    await post(head=slow.head)
    assert "no decision\n\n> This run reviewed" in await summary(forge)


async def test_only_those_who_may_write_can_dismiss(forge):
    await post(finding(), finding(id="11111111", line=10, end_line=10))
    under = next(comment for comment in await on_lines(forge) if comment.line == 11)
    await forge.say("stranger", "magi dismiss 11111111 I disagree")
    await forge.say("maintainer", "I would not magi dismiss 11111111\n> magi dismiss 11111111")
    await forge.say("maintainer", "Thanks.\r\n`MAGI dismiss`: it is a test server\r\n", under)
    await forge.say("maintainer", "/magi dismiss 2222AAAA")

    pull = await post(dismissed=[finding(state="dismissed", note="It is a test server")])
    assert sorted(pull.dismissed) == [
        ("0a1b2c3d", "maintainer", "it is a test server"),
        ("2222aaaa", "maintainer", ""),
    ]
    bodies = {comment.line: comment.body for comment in await on_lines(forge)}
    assert "**Dismissed.** It is a test server" in bodies[11]
    assert "**No longer raised**" in bodies[10]


async def test_a_suggestion_is_offered_only_on_the_lines_that_it_replaces(forge):
    await post(
        finding(id="aaaaaa01", line=10, end_line=12),
        finding(id="aaaaaa02", line=14, end_line=16),
        finding(id="aaaaaa03", line=30, end_line=30, detail="Far from the change."),
        finding(id="aaaaaa04", path="untouched.py", detail="In another file."),
    )
    whole, partly = sorted(await on_lines(forge), key=lambda comment: comment.line)
    tags = {"/pull/": "suggestion", "/merge_requests/": "suggestion:-2+0", "/pulls/": ""}
    (tag,) = (tag for word, tag in tags.items() if word in forge.url)
    assert (whole.line, f"```{tag}\nverify" in whole.body) == (12, True)
    assert (partly.line, "```\nverify" in partly.body) == (14, True)
    assert "Far from the change." in await summary(forge)
    assert "In another file." in await summary(forge)
    if tag == "suggestion":
        assert forge.ranges == {whole.id: range(10, 13), partly.id: range(14, 15)}


async def test_a_held_review_closes_no_comment(gitlab):
    await post(finding())
    before = await on_lines(gitlab)
    await post(verdict="held")
    assert await on_lines(gitlab) == before


async def test_a_great_many_long_findings_fit(github):
    long = {"title": "@" * 9000, "detail": "\t&\n" * 9000, "suggestion": "語" * 5000}
    await post(*(finding(id=f"{n:08x}", **long) for n in range(100)))
    assert len(await on_lines(github)) == 30
    assert "There is no room here" in await summary(github)


async def test_findings_that_the_forge_will_not_place_are_in_the_summary(github, capfd):
    refusal = web.json_response({"message": "Line could not be resolved"}, status=422)
    github.interfere = lambda request: refusal if request.path.endswith("/reviews") else None
    await post(finding())
    assert "anyone on the path" in await summary(github)
    assert "Line could not be resolved" in capfd.readouterr().err


async def test_a_post_is_repeated_only_if_it_was_turned_away(gitlab):
    answers = {
        "GET": [web.Response(status=502)],
        "POST": [web.Response(status=429, headers={"Retry-After": "0"})],
    }

    def interfere(request):
        if request.path.endswith("/discussions") and request.method == "POST":
            # It was stored, though the answer says otherwise.
            gitlab.add(gitlab.account, "<!-- magi-review:v1 finding id=0a1b2c3d -->", 11)
            return web.Response(status=504)
        return answers[request.method].pop() if answers.get(request.method) else None

    gitlab.interfere = interfere
    await post(finding())
    await post(finding())
    assert (len(await on_lines(gitlab)), answers) == (1, {"GET": [], "POST": []})
    assert "rejected" in await summary(gitlab)


async def test_what_is_missing_is_named(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "wrong")
    with pytest.raises(Refusal, match=r"HTTP 401.*Bad credentials.*Check that GITHUB_TOKEN"):
        await post()
    monkeypatch.delenv("GITHUB_TOKEN")
    with pytest.raises(Refusal, match="To post on GitHub, set GITHUB_TOKEN"):
        await post()
    monkeypatch.delenv("GITHUB_EVENT_PATH")
    with pytest.raises(Refusal, match="found no pull request"):
        await post()


@pytest.mark.parametrize(
    ("url", "forge", "api", "repository"),
    [
        ("https://github.com/a/b/pull/7/files#x", "GitHub", "https://api.github.com", "a/b"),
        ("https://git.test/a/b/pull/7", "GitHub", "https://git.test/api/v3", "a/b"),
        ("https://g.test/a/b/c/-/merge_requests/7/", "GitLab", "https://g.test/api/v4", "a/b/c"),
        (" http://g.test:3000/git/a/b/pulls/7\n", "Gitea", "http://g.test:3000/git/api/v1", "a/b"),
    ],
)
def test_a_url_names_its_forge(url, forge, api, repository):
    assert at_url(url) == Address(forge, api, repository, 7)


@pytest.mark.parametrize("url", ["7", "https://g.test/a/b", "https://me:pw@g.test/a/b/pull/7"])
def test_any_other_url_is_refused(url):
    with pytest.raises(Refusal, match="address of a pull request"):
        at_url(url)


@pytest.mark.slow
async def test_gitea_finds_no_mention_or_reference_in_what_a_model_wrote(gitea):
    async def noticed():
        timeline = await gitea.call("GET", "/issues/2/timeline") or []
        inbox = await gitea.call("GET", "/notifications", "stranger")
        return any(event["type"].endswith("_ref") for event in timeline), bool(inbox)

    await gitea.call("POST", "/issues", title="Another matter")
    words = f"@stranger `@stranger` fixes #2 and {gitea.name}#2"
    await post(
        *(
            finding(id=f"{n:08}", line=n, end_line=n, title=words, detail=words, suggestion=words)
            for n in (11, 30)
        )
    )
    # Gitea notifies in order, so once the maintainer has been told, anyone else would have been.
    await eventually(lambda: gitea.call("GET", "/notifications"))
    assert await noticed() == (False, False)

    await gitea.say(gitea.account, words)
    await eventually(lambda: gitea.call("GET", "/notifications", "stranger"))
    assert await noticed() == (True, True)
