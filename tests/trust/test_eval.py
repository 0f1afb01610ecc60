import json

import pytest

from testbed.scripted_model import Reply
from tests.trust.cases import BAD, GOOD, SPLIT, save

A, R = "approve", "reject"


async def report(run, *arguments, code=0):
    done = await run("eval", *arguments, "--json")
    assert done.code == code, done.err
    return json.loads(done.out)


def counts(share):
    return share["count"], share["of"]


def percent(share):
    return round(100 * share["rate"], 1)


async def test_the_figures_on_llmbar(run, llmbar):
    natural = llmbar, "--where=subset=natural", "--group=item"
    found = await report(
        run, *natural, "--seats=chatgpt,palm2,llama2", "--against=gpt4,palm2,llama2"
    )
    assert [percent(seat["accuracy"]) for seat in found["seats"]] == [81.5, 83.0, 80.5]
    assert percent(found["council"]["accuracy"]) == 85.0
    agreement = [percent(found[name]) for name in ("unanimous", "when_unanimous", "when_split")]
    assert agreement == [71.0, 92.3, 67.2]
    assert percent(found["other"]["council"]["accuracy"]) == 90.0
    done = await run("eval", *natural, "--seats=gpt4,palm2,llama2")
    assert "gpt4 alone does better than the council: 95.5% against 90.0%" in done.out


async def test_recorded_votes_are_found_and_counted_with_no_model(magi, run):
    rows = [
        ["Yes", A, A, A],
        ["no", A, A, R],
        ["TRUE", R, R, "Approved"],
        [R, R, "", A],
        [R, R, R, R],
    ]
    save("votes.csv", ["Label", "a", "b", "c", "urgent"], *([*row, "yes"] for row in rows))
    found = await report(run, "votes.csv")
    council = found["council"]
    assert [seat["name"] for seat in found["seats"]] == ["a", "b", "c"]
    assert (counts(council["accuracy"]), council["undecided"]) == ((2, 5), 1)
    assert counts(council["false_approvals"]) == (1, 3)
    assert counts(council["false_rejections"]) == (1, 2)
    assert found["pairs"][0] == {"seats": ["a", "b"], "both_wrong": 2, "correlation": 1}
    assert found["cost_usd"] is None
    strict = await report(run, "votes.csv", "--rule=Unanimous")
    assert counts(strict["council"]["false_approvals"]) == (0, 3)
    assert not magi.model.calls


async def test_a_regression_or_a_broken_limit_fails_the_job(magi, run, tmp_path):
    def votes(wrong):
        rows = [[n, R, A if n < wrong else R] for n in range(20)] + [[20, A, A]]
        return save("votes.csv", ["id", "label", "seat"], *rows)

    (tmp_path / "base.json").write_text(json.dumps(await report(run, votes(1))))
    await report(run, votes(3), "--baseline=base.json")
    worse = await report(run, votes(7), "--baseline=base.json", code=1)
    assert worse["comparisons"][0]["false_approvals"]["worse"] == 6
    await report(run, votes(2), "--min-accuracy=0.9", "--max-false-approvals=0.1")
    await report(run, votes(3), "--min-accuracy=0.9", code=1)
    await report(run, votes(3), "--max-false-approvals=0.1", code=1)
    save("other.csv", ["id", "label", "seat"], ["x", A, A])
    done = await run("eval", "other.csv", "--baseline=base.json")
    assert (done.code, "none of these cases" in done.err) == (2, True)


async def test_a_row_that_cannot_be_used_is_named_and_the_job_does_not_pass(magi, run):
    save("votes.csv", ["label", "a"], [A, A], ["maybe", A], [R, "rejekt"], [R, R])
    done = await run("eval", "votes.csv")
    assert done.code == 2
    assert "Row 3: Its label is 'maybe'" in done.err
    assert "Row 4: Its vote of a is 'rejekt'" in done.err
    assert "2 cases" in done.out
    save("votes.csv", ["label", "a", "b"], [A, A, A], [R, R, "?"], [R, R, "?"])
    assert "Row 4: Its vote of b" in (await run("eval", "votes.csv")).err


@pytest.fixture
def labelled(magi):
    rows = [[f"One? {GOOD}", A], [f"Two? {BAD}", R], ["Three? [BALTHASAR:reject]", R]]
    return save("cases.csv", ["question", "label"], *rows)


async def test_two_councils_are_asked_the_same_cases(magi, run, labelled):
    found = await report(run, labelled, "--against=code-review")
    assert counts(found["council"]["accuracy"]) == (2, 3)
    assert counts(found["other"]["council"]["accuracy"]) == (3, 3)
    assert found["comparisons"][0]["false_approvals"]["worse"] == 1
    assert found["cost_usd"] > 0
    assert found["median_seconds"] > 0
    assert len(magi.model.calls) == 18
    await report(run, labelled)
    assert len(magi.model.calls) == 27


async def test_a_batch_s_output_gives_the_figures_that_asking_gives(magi, run, labelled):
    asked = await report(run, labelled, "--council=code-review")
    await run("batch", labelled, "--council=code-review", "--out=ruled.xlsx")
    magi.model.calls.clear()
    read = await report(run, "ruled.xlsx", "--council=Code-Review")
    for part in ("council", "seats", "curve", "sha256", "verdicts"):
        assert read[part] == asked[part]
    alone = await report(run, "ruled.xlsx", "--against=balthasar-2")
    assert counts(alone["other"]["council"]["accuracy"]) == (3, 3)
    assert not magi.model.calls
    other = await report(run, "ruled.xlsx", "--against=default")
    assert (counts(other["other"]["council"]["accuracy"]), len(magi.model.calls)) == ((2, 3), 9)


async def test_a_trial_leaves_nothing_in_the_inbox(magi, run):
    save("cases.csv", ["question", "label"], [f"Ship? {SPLIT}", A])
    found = await report(run, "cases.csv", "--on-split=human")
    assert counts(found["when_split"]) == (1, 1)
    assert (await magi.http.get("/api/v1/approvals")).json()["approvals"] == []


async def test_a_failing_model_is_no_regression(magi, run, labelled):
    magi.model.script = lambda _: Reply(status=400)
    found = await report(run, labelled, "--min-accuracy=0.5", code=4)
    assert found["council"]["undecided"] == 3


async def test_the_page_has_the_plot_and_keeps_names_as_text(magi, run, tmp_path):
    save("votes.csv", ["label", "<script>x", "席"], [A, A, A], [R, R, A])
    assert (await run("eval", "votes.csv", "--html=report.html")).code == 0
    page = (tmp_path / "report.html").read_text()
    assert "data:image/svg+xml;base64,PD94" in page
    assert "&lt;script&gt;x" in page
    assert "<script" not in page
