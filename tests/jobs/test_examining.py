import json

import pytest

from testbed.scripted_model import vote
from tests.trust.cases import save

pytestmark = pytest.mark.xdist_group("jobs")

NO = "[MELCHIOR:reject]"
SOLO = "--council=solo"


def labelled(count):
    rows = (f"Ship {n}? {NO * (n % 2)},{('approve', 'reject')[n % 2]}\n" for n in range(count))
    return "question,label\n" + "".join(rows)


async def test_a_calibration_reuses_an_evaluation_s_rulings_and_sets_the_policy(magi, admin):
    file = await admin.upload(labelled(8))
    measured = await admin.ended(await admin.start("evaluation", file=file))
    assert measured["summary"].startswith("solo is right in 100.0%")
    terms = {"file": file, "max_error": 0.3, "confidence": 0.9, "resumes": measured["id"]}
    fitted = await admin.ended(await admin.start("calibration", **terms))
    report = (await admin.http.get(f"jobs/{fitted['id']}/report")).json()
    assert (report["policy_set"], len(magi.model.calls)) == (True, 8)
    policy = await magi.bus.policies.get("solo")
    assert (policy.by, policy.fit.covered) == ("admin", 8)


async def test_votes_from_before_a_change_of_model_are_not_reused(magi, admin):
    file = await admin.upload(labelled(2))
    first = await admin.ended(await admin.start("evaluation", file=file))

    async def restart(**changes):
        await magi.stop("persona", "gateway")
        await magi.start("persona", "gateway", **changes)

    await restart(model="anthropic:claude-haiku-5-5")
    try:
        await admin.ended(await admin.start("evaluation", file=file, resumes=first["id"]))
    finally:
        await restart()
    assert len(magi.model.calls) == 4


async def test_a_capped_evaluation_gives_no_figures_and_is_resumed(magi, run, tmp_path):
    (tmp_path / "cases.csv").write_text(labelled(4))
    done = await run("eval", "cases.csv", SOLO, "--max-cost=0.000001")
    assert (done.code, done.out, "Raise --max-cost" in done.err) == (4, "", True)
    assert ((await run("eval", "cases.csv", SOLO)).code, len(magi.model.calls)) == (0, 4)


async def test_a_detached_evaluation_ends_as_the_command_would(magi, run):
    save("cases.csv", ["question", "label"], ["Ship?", "reject"], ["Ship it?", "approve"])
    job_id = (await run("eval", "cases.csv", SOLO, "--min-accuracy=0.9", "--detach")).out.strip()
    done = await run("jobs", "follow", job_id, "--json", "--errors")
    assert (done.code, "below 90.0%" in done.err) == (1, True)
    assert [wrong["row"] for wrong in json.loads(done.out)["errors"]] == [2]


async def test_errors_are_listed_with_the_seats_reasons_from_any_source(magi, run, tmp_path):
    magi.model.script = lambda _: vote(rationale="It is <b>fine</b>\x1b[2J")
    save("cases.csv", ["question", "label"], ["Good?", "approve"], ["Bad?", "reject"])
    await run("batch", "cases.csv", SOLO, "--out=ruled.jsonl")
    assert "errors" not in json.loads((await run("eval", "ruled.jsonl", "--json")).out)
    for source in (["cases.csv", SOLO], ["ruled.jsonl"]):
        done = await run("eval", *source, "--errors", "--html=page.html")
        assert "labelled reject, and the council said approve\n  Bad?\n" in done.out
        assert "MELCHIOR-1, approve: It is <b>fine</b>" in done.out
        assert ("Good?" in done.out, "\x1b" in done.out) == (False, False)
        assert "It is &lt;b&gt;fine" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("name", ["labels.jsonl", "labels.csv"])
async def test_exported_labels_give_the_figures_that_the_labels_give(magi, run, admin, name):
    for question, verdict in (("Ship?", "approve"), ("Pay?", "reject"), (f"Go? {NO}", "reject")):
        asked = {"question": question, "context": "Order 7", "council": "solo"}
        case_id = (await admin.http.post("cases?wait=true", json=asked)).json()["case_id"]
        await admin.http.post(f"cases/{case_id}/label", json={"verdict": verdict, "note": "Why"})
    done = await run("labels", "export", SOLO, "--out", name)
    assert (done.code, "not drawn at random: 3" in done.err) == (2, True)
    assert (await run("labels", "export", SOLO, "--out", name, "--all-labels")).code == 0
    magi.model.calls.clear()
    stored = json.loads((await run("eval", SOLO, "--all-labels", "--json", "--errors")).out)
    read = json.loads((await run("eval", name, "--json", "--errors")).out)
    for part in ("council", "seats", "curve", "sha256", "cost_usd"):
        assert read[part] == stored[part]
    assert [wrong | {"row": None} for wrong in read["errors"]] == stored["errors"]
    assert (stored["errors"][0]["seats"][0]["reason"] != "", magi.model.calls) == (True, [])
    await run("eval", name, SOLO, "--ask-again")
    assert sum("Order 7" in json.dumps(call.body) for call in magi.model.calls) == 3


async def test_others_labels_are_shown_only_to_a_key_that_may_read_them(magi, admin, person):
    asked = {"question": "Secret?", "council": "solo"}
    case_id = (await admin.http.post("cases?wait=true", json=asked)).json()["case_id"]
    await admin.http.post(f"cases/{case_id}/label", json={"verdict": "reject"})
    wide, narrow = await person("cy", scopes=["read-all"]), await person("cy")
    job = await wide.ended(await wide.start("evaluation", all_labels=True))
    assert "Secret?" in (await wide.http.get(f"jobs/{job['id']}/report")).text
    assert (await narrow.http.get(f"jobs/{job['id']}/report")).status_code == 404
    own = await narrow.ended(await narrow.start("evaluation", all_labels=True))
    assert "No case of this council has a label" in own["error"]["message"]
    assert (await narrow.http.get("labels/export?council=solo&all_labels=1")).status_code == 404


async def test_a_key_that_may_only_read_has_no_case_asked_again(magi, admin, person):
    asked = {"question": "Ship it?", "council": "solo"}
    case_id = (await admin.http.post("cases?wait=true", json=asked)).json()["case_id"]
    await admin.http.post(f"cases/{case_id}/label", json={"verdict": "reject"})
    reader = await person("di", scopes=["read-all"])
    job = await reader.ended(await reader.start("evaluation", all_labels=True, ask_again=True))
    assert len(magi.model.calls) == 1
    assert "the scope ask" in job["error"]["message"]
