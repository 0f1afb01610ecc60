import json
import re

import pytest

from testbed.scripted_model import Reply
from tests.review.repos import GUARD, SHOP, UNGUARDED, checked, found, is_check, seats

BROKEN = Reply(status=400)
TOKEN = "ghp_" + "a1B2c3" * 6


def prompts(magi):
    return "\n".join(text for seen in magi.model.calls for _, text in seen.messages)


def many_files(count):
    return {f"m{n}.py": "".join(f"v{k} = {k}\n" for k in range(100)) for n in range(count)}


async def test_what_two_seats_find_rejects_the_change_with_no_check(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED}, "Simplify refunds")
    other = GUARD | {"line": 40, "title": "The amount of a refund is not checked"}
    invented = GUARD | {"quote": "os.system(order)"}
    magi.model.script = seats(MELCHIOR=[GUARD], BALTHASAR=[other], CASPER=[invented])
    code, result = await review()
    [finding] = result.final.findings
    assert (code, finding.seats) == (1, ["MELCHIOR-1", "BALTHASAR-2"])
    assert (finding.line, finding.old_line, result.final.review.dropped) == (2, 2, 1)
    assert [vote.verdict for vote in result.final.agent_verdicts] == ["reject", "reject", "approve"]
    assert result.question == "Review: Simplify refunds"
    assert len(magi.model.calls) == 3


@pytest.mark.parametrize(
    ("holds", "code", "state"), [(True, 1, "new"), (False, 0, "refuted"), (BROKEN, 3, "unchecked")]
)
async def test_a_lone_finding_is_put_to_another_seat(magi, repo, review, holds, code, state):
    repo.commit({"shop.py": UNGUARDED})
    magi.model.script = seats(holds, MELCHIOR=[GUARD])
    exited, result = await review()
    [finding] = result.final.findings + result.final.review.unconfirmed
    assert (exited, finding.state) == (code, state)
    checks = list(filter(is_check, magi.model.calls))
    assert [seen.persona for seen in checks] == ["BALTHASAR", "CASPER"][: 1 + (holds is BROKEN)]
    assert "MELCHIOR" not in json.dumps(checks[0].body)


async def test_fail_on_sets_what_blocks(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED})
    magi.model.script = seats(MELCHIOR=[GUARD | {"severity": "medium"}])
    assert (await review())[0] == 0
    assert (await review("--fail-on", "MEDIUM"))[0] == 1


@pytest.mark.parametrize(("failing", "code"), [(1, 0), (2, 3), (3, 4)])
async def test_a_part_needs_two_readers(magi, repo, review, failing, code):
    repo.commit({"shop.py": UNGUARDED})
    replies = {"MELCHIOR": BROKEN, "BALTHASAR": Reply("Looks good!"), "CASPER": BROKEN}
    magi.model.script = seats(**dict(list(replies.items())[:failing]))
    exited, result = await review()
    assert (exited, result.final.degraded) == (code, True)
    assert [each.paths for each in result.final.review.left_out] == [["shop.py"]] * (failing > 1)


async def test_a_seat_that_is_too_slow_holds_a_later_round(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED})
    silent = Reply("{}", fault="silence")
    magi.model.script = seats({"BALTHASAR": silent, "CASPER": BROKEN}, MELCHIOR=[GUARD])
    code, result = await review("--deadline", "2")
    assert code == 3
    assert "1 blocking finding could not be checked" in result.final.summary


async def test_a_lock_file_alone_is_approved_and_no_model_is_called(magi, repo, review):
    repo.commit({"uv.lock": "version = 1\n"})
    code, result = await review()
    assert (code, result.final.summary) == (0, "Approved: nothing to review.")
    assert result.final.review.left_out[0].paths == ["uv.lock"]
    assert not magi.model.calls


async def test_a_failure_of_git_is_no_approval(magi, repo, run):
    repo.commit({"shop.py": UNGUARDED})
    asked = "review", "--repo", repo.folder, "--url", magi.url
    assert (await run(*asked, "nowhere")).code == 2
    blob = repo.git("rev-parse", "HEAD:shop.py").strip()
    (repo.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert (await run(*asked)).code == 4


async def test_a_new_secret_blocks_alone_and_is_neither_stored_nor_sent(magi, repo, review):
    repo.commit({"shop.py": f'{SHOP}KEY = "{TOKEN}"\n'}, f"Use {TOKEN}")
    magi.model.script = seats()
    code, first = await review()
    [finding] = first.final.findings
    assert (code, finding.line, finding.severity, finding.seats) == (1, 10, "high", [])
    stored = await magi.http.get(f"/api/v1/attachments/{first.final.review.change}")
    assert "[secret:github-token]" in stored.text
    assert TOKEN not in stored.text + prompts(magi) + first.model_dump_json()

    repo.commit({"other.py": "x = 1\n"})
    code, second = await review("--previous", first.case_id)
    assert (code, [(f.id, f.state) for f in second.final.findings]) == (1, [(finding.id, "open")])
    repo.commit({"shop.py": f"{SHOP}KEY = None\n"})
    code, third = await review("--previous", second.case_id)
    assert (code, [f.id for f in third.final.review.fixed]) == (0, [finding.id])


async def test_seats_read_and_search_the_reviewed_commit(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED, "till.py": f'refund(o, 5)\nKEY = "{TOKEN}"\n'})
    (repo.folder / "till.py").write_text("not committed")
    calls = [("search_code", {"text": "REFUND("}), ("read_file", {"path": "till.py"})]
    magi.model.script = lambda seen: found() if seen.results else Reply(calls=calls)
    await review()
    searched, read = magi.model.calls[-1].results
    assert searched.content == "shop.py:1: def refund(order, amount):\ntill.py:1: refund(o, 5)"
    assert '2 |KEY = "[secret:github-token]"' in read.content


async def test_a_seat_that_never_stops_looking_fails(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED})
    looking = Reply(calls=[("read_file", {"path": "."})])
    magi.model.script = seats(MELCHIOR=looking)
    _, result = await review()
    assert result.final.agent_verdicts[0].error.code == "max_steps"


async def test_a_review_stops_within_its_cost_and_the_next_reads_the_rest(magi, repo, review):
    repo.commit(many_files(6))
    dear = Reply(json.dumps({"analysis": "word " * 3000, "findings": []}))
    magi.model.script = lambda seen: dear
    code, first = await review("--max-cost", "0.5", "--part-size", "2000")
    [unread] = first.final.review.left_out
    assert (code, unread.reason) == (3, "budget")
    assert 0 < first.usage.cost_usd <= 0.5
    assert 0 < first.final.review.files_read == 6 - unread.count
    # Even if each seat of the first round had written all that it was allowed.
    assert magi.model.calls[0].body["max_tokens"] * 3 * 10e-6 < 0.5

    magi.model.calls.clear()
    code, _ = await review("--previous", first.case_id)
    assert (code, set(re.findall(r'File "(.*?)"', prompts(magi)))) == (0, set(unread.paths))


async def test_a_finding_stays_open_until_two_seats_see_it_fixed(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED} | many_files(1))
    magi.model.script = seats(MELCHIOR=[GUARD], CASPER=[GUARD])
    _, first = await review()
    [finding] = first.final.findings

    magi.model.calls.clear()
    code, again = await review("--previous", first.case_id)
    assert (code, again.final.findings[0].state, magi.model.calls) == (1, "open", [])

    repo.commit({"shop.py": f"import os\n{UNGUARDED}"})
    magi.model.script = seats({"MELCHIOR": False, "BALTHASAR": True})
    code, second = await review("--previous", again.case_id)
    assert (code, [(f.id, f.line) for f in second.final.findings]) == (1, [(finding.id, 3)])
    assert "m0.py" not in prompts(magi)

    repo.commit({"shop.py": f"import os\n{SHOP}"})
    magi.model.script = seats(False)
    code, third = await review("--previous", second.case_id)
    assert (code, [f.id for f in third.final.review.fixed]) == (0, [finding.id])


async def test_a_second_run_does_not_forget_what_held_the_first(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED})
    magi.model.script = seats(BROKEN, MELCHIOR=[GUARD])
    _, first = await review()
    magi.model.script = lambda seen: checked(seen, True)
    code, second = await review("--previous", first.case_id)
    assert (code, second.final.findings[0].confirmed_by) == (1, "BALTHASAR-2")


async def test_a_dismissal_is_a_label_and_is_not_raised_again(magi, repo, review):
    repo.commit({"shop.py": UNGUARDED})
    fault = GUARD | {"quote": "order.total -= amount"}
    magi.model.script = seats(MELCHIOR=[fault], CASPER=[fault])
    _, first = await review()
    id = first.final.findings[0].id
    code, second = await review("--previous", first.case_id, "--dismiss", id)
    label = (await magi.http.get(f"/api/v1/cases/{first.case_id}/label")).json()
    assert (code, label["verdict"], label["right"]) == (0, "approve", False)
    assert (await review("--dismiss", id))[0] == 0

    repo.commit({"shop.py": UNGUARDED.replace("-= amount", "-= amount  # Checked by the caller")})
    code, third = await review("--previous", second.case_id)
    assert (code, [f.id for f in third.final.review.dismissed]) == (0, [id])


async def test_a_mistyped_dismissal_is_told(magi, repo, run):
    done = await run("review", "--repo", repo.folder, "--url", magi.url, "--dismiss", "abc123")
    assert "No finding has the id abc123" in done.err


async def test_staged_reviews_the_index_alone(magi, repo, review):
    repo.commit({"done.py": "x = 1\n"})
    repo.stage({"shop.py": UNGUARDED})
    (repo.folder / "shop.py").write_text("unstaged = True\n")
    magi.model.script = seats()
    assert (await review("--staged"))[1].final.review.files_read == 1
    assert "2-|    if amount > order.total:" in prompts(magi)
    assert "unstaged" not in prompts(magi)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"council": "review"}, "magi review"),
        ({"review": {}}, "gives no findings"),
        ({"council": "review", "review": {}, "rule": "unanimous"}, "takes no rule"),
        ({"council": "review", "review": {}}, "is no change"),
    ],
)
async def test_a_request_that_is_no_review_is_refused(magi, fields, words):
    asked = {"question": "Merge?", "attachments": [await magi.client.attach("a", b"{}")]}
    response = await magi.http.post("/api/v1/cases", json=asked | fields)
    assert response.is_client_error
    assert words in response.text
