import json

import pytest

from magi_gatekeeper.council_files import load_councils
from magi_gateway.application.council_text import text_of
from tests.jobs.conftest import COUNCILS
from tests.trust.cases import save

pytestmark = pytest.mark.xdist_group("jobs")

CASPER = "seats: [casper]\n"


async def seats_of(admin, council="solo"):
    ruled = await admin.http.post("cases?wait=true", json={"question": "?", "council": council})
    return [vote["agent_name"] for vote in ruled.json()["final"]["agent_verdicts"]]


async def test_a_candidate_is_compared_and_touches_neither_the_council_nor_its_policy(
    magi, run, admin, tmp_path
):
    save("cases.csv", ["question", "label"], ["One?", "approve"], ["[CASPER:reject]", "reject"])
    (tmp_path / "solo.yaml").write_text(CASPER)
    done = await run("eval", "cases.csv", "--candidate=solo.yaml", "--json")
    found = json.loads(done.out)
    scores = [
        (s["name"], s["accuracy"]["count"]) for s in (found["council"], found["other"]["council"])
    ]
    assert scores == [("candidate", 2), ("solo", 1)]
    assert await seats_of(admin) == ["MELCHIOR-1"]

    await run("policy", "withhold", "solo")
    await run("eval", "cases.csv", "--candidate=solo.yaml", "--against=default")
    assert await magi.bus.policies.screenings(await magi.bus.policies.get("solo")) == []


async def test_a_candidate_s_rulings_calibrate_it_once_it_is_in_force(magi, admin):
    rows = (f"{n} {'[CASPER:reject]' * (n % 2)},{('yes', 'no')[n % 2]}\n" for n in range(8))
    file = await admin.upload("question,label\n" + "".join(rows))
    tried = await admin.ended(await admin.start("evaluation", file=file, candidate=CASPER))
    await admin.http.post("councils/solo/versions", json={"text": CASPER})
    terms = {"max_error": 0.3, "confidence": 0.9, "audit_rate": 0, "resumes": tried["id"]}
    fitted = await admin.ended(await admin.start("calibration", file=file, **terms))
    assert (
        fitted["summary"].startswith("The policy is in force for solo"),
        len(magi.model.calls),
    ) == (True, 16)
    assert await seats_of(admin) == ["CASPER-1"]


async def test_versions_are_kept_rolled_back_and_entered_in_the_audit_log(
    magi, run, admin, tmp_path
):
    (tmp_path / "one.yaml").write_text(CASPER)
    (tmp_path / "two.yaml").write_text("seats: [balthasar]  # Warier\n")
    for name in ("one.yaml", "two.yaml", "two.yaml"):
        done = await run("councils", "put", "solo", name, "--note=Trying")
    assert (done.out, await seats_of(admin)) == (
        "Version 2 of solo is in force.\n",
        ["BALTHASAR-1"],
    )
    assert (await run("councils", "show", "solo")).out == (tmp_path / "two.yaml").read_text()
    stale = await admin.http.post("councils/solo/versions", json={"text": CASPER, "replaces": 1})
    assert stale.status_code == 409
    for seats in (["CASPER-1"], ["MELCHIOR-1"]):
        await run("councils", "rollback", "solo")
        assert await seats_of(admin) == seats
    assert (await run("councils", "rollback", "solo")).code == 2
    await run("councils", "rollback", "solo", "2")
    shown = (await run("councils", "history", "solo")).out
    assert (shown.count("Trying"), "Version 2 of solo is in force" in shown) == (2, True)
    entries = (await admin.http.get("audit")).json()["entries"]
    changes = [(e["action"], e["about"]["version"]) for e in entries if "version" in e["about"]]
    back, made = "council_rolled_back", "council_set"
    assert changes[:5] == [(back, "2"), (back, "0"), (back, "1"), (made, "2"), (made, "1")]


async def test_a_restart_with_other_files_leaves_a_version_in_force_and_says_so(
    magi, run, admin, tmp_path, caplog
):
    await admin.http.post("councils/solo/versions", json={"text": CASPER})
    (tmp_path / "solo.yaml").write_text("seats: [balthasar]")
    await magi.stop("gatekeeper")
    await magi.start("gatekeeper", councils=tmp_path)
    try:
        assert (await seats_of(admin), "file has changed" in caplog.text) == (["CASPER-1"], True)
        assert "Its file has changed" in (await run("councils", "history", "solo")).out
        await run("councils", "rollback", "solo", "0")
        assert await seats_of(admin) == ["BALTHASAR-1"]
    finally:
        await magi.stop("gatekeeper")
        await magi.start("gatekeeper")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seats: [{agent: casper, model: 'local:weights.gguf'}]", "is not allowed for CASPER"),
        ("seats: [{agent: casper, base_url: 'http://127.0.0.1:1'}]", "unknown field"),
        ("seats: [{agent: casper, api_key_env: OTHER_KEY}]", "unknown field"),
        ("seats: [casper]\ntools: [till.py]", "solo.yaml, line 2: unknown field 'tools'"),
        ("seats: [casper]\nnotify: {mail: me@example.com}", "`notify` names addresses"),
        ("seats: [nobody]", "There is no agent nobody"),
        ("name: default\nseats: [casper]", "it is given for solo"),
        ("seats: [casper", "solo.yaml, line 1"),
    ],
)
async def test_a_council_from_the_api_names_no_code_key_or_address(magi, admin, text, cause):
    order = {"kind": "evaluation", "council": "solo", "candidate": text}
    for route, body in (("councils/solo/versions", {"text": text}), ("jobs", order)):
        refused = await admin.http.post(route, json=body)
        assert (refused.status_code, cause in refused.json()["error"]["message"]) == (400, True)


async def test_only_an_admin_changes_a_council_and_its_file_still_says_who_is_told(
    magi, admin, person
):
    ann = await person("ann", scopes=["ask", "approve", "read-all"])
    for route, body in (("versions", {"text": CASPER}), ("rollback", {"version": 0})):
        assert (await ann.http.post(f"councils/release/{route}", json=body)).status_code == 403
    await admin.http.post("councils/release/versions", json={"text": CASPER})
    listed = (await admin.http.get("councils")).json()["councils"]
    [release] = [council for council in listed if council["name"] == "release"]
    assert (len(release["seats"]), release["notify"]["mail"]) == (1, ["oncall@example.com"])


@pytest.mark.parametrize("folder", [COUNCILS, COUNCILS.parents[1] / "ballots" / "councils"])
def test_a_council_s_text_makes_the_same_council(folder, tmp_path):
    councils = {council.name: council for council in load_councils(folder)}
    for name, council in councils.items():
        (tmp_path / f"{name}.yaml").write_text(text_of(council))
    for again in load_councils(tmp_path):
        but_who_is_told = {"exclude": {"notify", "needs"}}
        assert again.model_dump(**but_who_is_told) == councils[again.name].model_dump(
            **but_who_is_told
        )
