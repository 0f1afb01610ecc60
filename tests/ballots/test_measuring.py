"""Batches, evaluation and calibration, for choices, rubrics and stages."""

import csv
import json
from pathlib import Path

import pytest

from tests.trust.cases import save
from tests.trust.conftest import llmbar  # noqa: F401
from tests.trust.test_eval import counts, percent, report

pytestmark = pytest.mark.xdist_group("ballots")

FLAGS = [f"--option={name}" for name in ("P1", "P2", "P3", "P4")]


def all_say(answer, casper=None):
    return f"[MELCHIOR:{answer}] [BALTHASAR:{answer}] [CASPER:{casper or answer}]"


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines(keepends=True)))


async def test_two_cheap_models_and_then_gpt4_rule_as_all_three_do(run, llmbar):  # noqa: F811
    staged = llmbar, "--where=subset=natural", "--stage=palm2,llama2", "--stage=gpt4"
    found = await report(run, *staged)
    assert percent(found["council"]["accuracy"]) == 90.0
    assert found["verdicts"] == found["other"]["verdicts"]
    assert found["best_seat"] is None
    assert 0 < found["asked"]["gpt4"] < 0.2
    assert "Seats asked a case" in (await run("eval", *staged)).out


async def test_a_recorded_screen_trades_accuracy_for_calls(magi, run):
    rows = [["yes", "yes", 0.99, "yes", "yes"], ["no", "yes", 0.99, "no", "no"]]
    save(
        "votes.csv", ["label", "a", "a_confidence", "b", "c"], *rows, ["no", "yes", 0.6, "no", "no"]
    )
    found = await report(run, "votes.csv", "--stage=a@0.9", "--stage=b, c")
    assert [counts(each["council"]["accuracy"]) for each in (found, found["other"])] == [
        (2, 3),
        (3, 3),
    ]
    assert found["asked"] == pytest.approx({"a": 1, "b": 1 / 3, "c": 1 / 3})
    assert (await run("eval", "votes.csv", "--stage=a@90")).code == 2


async def test_recorded_choices_give_a_confusion_matrix_and_a_distance(magi, run, tmp_path):
    rows = [
        ["p1", "P1", "P1", "P2"],
        ["P1", "P2", "P3", "P4"],
        ["P4", "P3", "", "P3"],
        ["P2", "P1", "P2", ""],
    ]
    save("votes.csv", ["label", "a", "b", "c"], *rows)
    ordered = "votes.csv", *FLAGS, "--ordered", "--rule=median"
    found = await report(run, *ordered)
    assert [tuple(cell.values()) for cell in found["confusion"]] == [
        ("P1", "P1", 1),
        ("P1", "P3", 1),
        ("P2", None, 1),
        ("P4", "P3", 1),
    ]
    assert (found["distance"]["mean"], counts(found["distance"]["within_one"])) == (1, (2, 3))
    shown = (await run("eval", *ordered, "--html=page.html")).out
    assert "Label ↓" in shown
    assert "False approvals" not in shown
    assert "Confusion matrix" in (tmp_path / "page.html").read_text("utf-8")

    save("votes.csv", ["label", "a", "b", "c"], *rows, ["P5", "P1", "P1", "P1"])
    assert "Row 6: Its label is 'P5'. Write one of P1, P2" in (await run("eval", *ordered)).err


async def test_a_batch_of_choices_is_evaluated_and_calibrated(magi, run):
    kinds = [(all_say(name), name) for name in ("P1", "P2", "P3")] + [(all_say("P2", "P4"), "P4")]
    rows = [[f"Incident {n} {marks}", label] for n, (marks, label) in enumerate(kinds * 3)]
    save("cases.csv", ["question", "label"], *rows)
    done = await run("batch", "cases.csv", "--council=triage", "--out=ruled.csv")
    assert (done.code, "12 rows: 12 chosen" in done.out) == (0, True)
    last = rows_of("ruled.csv")[-1]
    assert (last["magi_choice"], last["magi_casper-3_vote"]) == ("P2", "P4")
    assert last["magi_casper-3_analysis"].startswith("I weighed")

    recorded, live = (
        await report(run, "ruled.csv"),
        await report(run, "cases.csv", "--council=triage"),
    )
    assert recorded["confusion"] == live["confusion"]
    assert (recorded["distance"], live["distance"]["bias"]) == (live["distance"], -0.5)

    done = await run("calibrate", "ruled.csv", "--max-error=0.3", "--confidence=0.9")
    assert (done.code, "in force for triage" in done.err) == (0, True), done.err
    assert (await magi.client.ask(all_say("P3"), council="triage")).final.choice == "P3"
    assert (await magi.client.ask(all_say("P2", "P4"), council="triage")).status == "waiting"


async def test_a_batch_of_unordered_options_is_read_back_without_naming_them(magi, run):
    save("cases.csv", ["question", "label"], [all_say("+1"), "+1"], [all_say("Held"), "-1"])
    flags = "--option=+1: Merge", "--option=-1", "--option=Held"
    await run("batch", "cases.csv", *flags, "--out=ruled.csv")
    found = await report(run, "ruled.csv", *flags)
    assert [tuple(cell.values()) for cell in found["confusion"]] == [
        ("+1", "+1", 1),
        ("-1", "Held", 1),
    ]
    assert (await report(run, "ruled.csv"))["confusion"] == found["confusion"]


async def test_a_batch_of_rubrics_and_one_in_stages(magi, run):
    rows = [["Good", "pass"], [f"Poor {all_say(1)}", "fail"]]
    save("cases.csv", ["question", "label"], *rows)
    await run("batch", "cases.csv", "--council=essay", "--out=graded.csv")
    good, poor = rows_of("graded.csv")
    assert (json.loads(good["magi_scores"]), poor["magi_score"]) == (
        {"clarity": 4, "accuracy": 4},
        "0.0666",
    )
    assert counts((await report(run, "graded.csv"))["council"]["accuracy"]) == (2, 2)

    save("cases.csv", ["question", "label"], ["Ship?", "yes"], ["Ship? [MELCHIOR:reject]", "yes"])
    await run("batch", "cases.csv", "--council=thrifty", "--out=ruled.csv")
    assert [row["magi_casper-3_vote"] for row in rows_of("ruled.csv")] == ["not asked", "approve"]
    assert (await report(run, "ruled.csv"))["asked"]["CASPER-3"] == 0.5
