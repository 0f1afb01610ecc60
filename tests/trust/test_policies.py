import asyncio
import json
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY

from magi._cli.session import connect
from magi._runtime.nats_server import StoreBusy
from magi_gateway.application.drift import assess
from magi_judge.policy_check import is_sampled
from magi_shared.contract.trust import Fit, Label, Policy, Screening, Strength
from magi_shared.settings import Settings
from testbed.scripted_model import Reply, default, vote
from tests.trust.cases import BAD, GOOD, SPLIT, save
from tests.waiting import eventually

POLICY = "/api/v1/councils/default/policy"
LOOSE = "--max-error=0.3", "--confidence=0.9"


def fit(sha256, **threshold):
    counts = {"cases": 100, "covered": 70, "errors": 0}
    bound = {"max_error": 0.05, "confidence": 0.95, "threshold": Strength(agreement=1, **threshold)}
    return Fit(council_sha256=sha256, **counts, **bound)


async def govern(magi, audit_rate=0, request=None, **threshold):
    sha256 = (await magi.client.ask("Who sits?", **request or {})).final.council.sha256
    body = {"fit": fit(sha256, **threshold).model_dump(), "audit_rate": audit_rate}
    return Policy(**(await magi.http.put(POLICY, json=body)).json())


async def trust(magi, screened=0):
    async def once():
        councils = (await magi.http.get("/api/v1/trust")).json()["councils"]
        found = next(each for each in councils if each["council"] == "default")
        return found if (found["coverage"] or {"of": 0})["of"] >= screened else None

    return await eventually(once)


@pytest.mark.slow
async def test_calibrating_lets_firm_rulings_stand_and_withholds_the_rest(magi, run):
    kinds = [(GOOD, "approve"), (BAD, "reject"), (GOOD, "approve"), (BAD, "reject"), (SPLIT, "no")]
    rows = [[f"Ship {n}? {marks}", label] for n, (marks, label) in enumerate(kinds * 3)]
    save("cases.csv", ["question", "label"], *rows)
    await run("batch", "cases.csv", "--out=ruled.csv")
    done = await run("calibrate", "ruled.csv")
    assert (done.code, "it takes about 74 labels, and there are 15" in done.err) == (1, True)
    assert (await run("calibrate", "ruled.csv", *LOOSE, "--dry-run")).code == 0
    assert (await trust(magi))["state"] == "uncalibrated"
    done = await run("calibrate", "ruled.csv", *LOOSE)
    assert (done.code, "in force for default" in done.err) == (0, True)

    assert (await magi.client.ask("Ship?")).approved
    assert (await magi.client.ask(f"Ship? {BAD}")).final.verdict == "rejected"
    held = await magi.client.ask(f"Ship? {SPLIT}")
    assert (held.status, held.waiting.reason, held.final) == ("waiting", "calibration", None)
    assert held.proposed.verdict == "approved"
    assert "67% of the vote" in held.notice
    found = await trust(magi, screened=3)
    assert (found["state"], found["coverage"]["count"]) == ("active", 2)
    assert (await magi.client.rule(held.case_id, "reject", "No.")).final.verdict == "rejected"

    assert (await run("policy", "remove")).code == 0
    assert (await magi.client.ask(f"Ship? {SPLIT}")).approved


@pytest.mark.parametrize(
    "change", [{"agent_configs": {"casper": {"role": "A cynic"}}}, {"rule": "unanimous"}]
)
async def test_a_request_that_adjusts_the_council_is_withheld_and_voids_nothing(magi, change):
    await govern(magi)
    result = await magi.client.ask("Ship?", **change)
    assert (result.waiting.reason, "VOID" in result.notice) == ("calibration", False)
    assert (await magi.client.ask("Ship?")).approved
    assert (await trust(magi, screened=1))["state"] == "active"


async def test_a_changed_council_voids_the_policy_loudly(magi, run, caplog):
    def voided():
        labels = {"council": "default", "outcome": "void"}
        return REGISTRY.get_sample_value("magi_screenings_total", labels) or 0

    await magi.http.put(POLICY, json={"fit": fit("of an earlier council").model_dump()})
    before = voided()
    result = await magi.client.ask("Ship?")
    assert (result.waiting.reason, "VOID" in result.notice) == ("calibration", True)
    assert (await trust(magi, screened=1))["state"] == "void"
    assert (voided(), "policy void" in caplog.text) == (before + 1, True)
    done = await run("policy", "show")
    assert (done.code, "Calibrate again" in " ".join(done.out.split())) == (1, True)


async def test_the_case_itself_and_a_debate_do_not_change_the_hash(magi):
    await govern(magi, request={"on_split": "debate"})
    assert (await magi.client.ask("Other?", context="A diff", on_split="debate")).approved
    debated = await magi.client.ask(f"Ship? {SPLIT}", on_split="debate")
    assert (debated.proposed.rounds, "VOID" in debated.notice) == (2, False)


async def test_low_confidence_or_an_abstention_is_withheld_and_a_failure_stays_one(magi):
    await govern(magi, confidence=0.8)
    assert (await magi.client.ask("Ship?")).approved
    magi.model.script = lambda _: vote(confidence=0.79)
    assert (await magi.client.ask("Ship?")).status == "waiting"
    magi.model.script = lambda s: Reply(status=400) if s.persona == "CASPER" else default(s)
    assert "did not vote" in (await magi.client.ask("Ship?")).notice
    magi.model.script = lambda _: Reply(status=400)
    assert (await magi.client.ask("Ship?")).status == "failed"
    assert (await trust(magi, screened=3))["state"] == "active"


async def test_early_waits_for_every_seat_under_a_policy(magi):
    await govern(magi)
    magi.model.script = lambda seen: vote(seconds=0.3 * (seen.persona == "CASPER"))
    result = await magi.client.ask("Ship?", early=True)
    assert (result.approved, result.final.not_cast) == (True, [])


async def test_an_audit_is_put_to_people_and_its_label_is_the_observed_error(magi, run):
    await govern(magi, audit_rate=1)
    result = await magi.client.ask("Ship?")
    [audit] = (await magi.http.get("/api/v1/approvals")).json()["approvals"]
    assert (result.approved, audit["kind"], audit["case_id"]) == (True, "audit", result.case_id)
    assert (await trust(magi))["audits_waiting"] == 1
    for mark, wrong in (("wrong", 1), ("right", 0)):
        await run("label", result.case_id, mark)
        found = await trust(magi)
        assert (found["error"]["count"], found["error"]["of"]) == (wrong, 1)
        assert (found["audits_waiting"], found["sampled_labels"]) == (0, 1)


async def test_people_s_rulings_calibrate_only_where_no_case_was_picked(magi, run):
    picked = await magi.client.ask(f"Picked? {SPLIT}", on_split="human")
    await magi.client.rule(picked.case_id, "reject", "No.")
    await run("policy", "withhold")

    async def rule(number):
        marks, verdict = [(GOOD, "approve"), (BAD, "reject")][number % 2]
        result = await magi.client.ask(f"Ship {number}? {marks}", context="A diff")
        await magi.client.rule(result.case_id, verdict, "Plainly.")
        await magi.client.wait(result.case_id)

    await asyncio.gather(*map(rule, range(8)))
    magi.model.calls.clear()
    done = await run("eval", "--json")
    assert (json.loads(done.out)["cases"], "not drawn at random: 1" in done.err) == (8, True)
    assert json.loads((await run("eval", "--json", "--all-labels")).out)["cases"] == 9
    assert not magi.model.calls
    done = await run("calibrate", *LOOSE, "--ask-again", "--json")
    assert (done.code, json.loads(done.out)["fit"]["covered"]) == (0, 8)
    assert sum("A diff" in json.dumps(call.body) for call in magi.model.calls) == 24
    assert (await magi.client.ask("Ship?")).approved


async def test_the_sample_is_drawn_at_its_rate_and_drift_is_noticed(magi):
    result = await magi.client.ask("Ship?")
    copies = (result.model_copy(update={"case_id": str(n)}) for n in range(4000))
    assert 130 < sum(is_sampled(copy, None, 0.05) for copy in copies) < 270

    created = result.timestamp - timedelta(seconds=1)
    policy = Policy(council="default", fit=fit("x"), audit_rate=0.05, by="me", created=created)

    def drift(alone, wrong, source="audit"):
        outcomes = ["alone"] * alone + ["withheld"] * (100 - alone)
        seen = [Screening(outcome=outcome, policy=created) for outcome in outcomes]
        said = ["reject"] * wrong + ["approve"] * (40 - wrong)
        labels = [Label.of("me", result, v, source=source, sampled=True, by="me") for v in said]
        return assess("default", policy, seen, labels, 0).drift

    assert drift(alone=62, wrong=4) == drift(alone=70, wrong=30, source="volunteered") == []
    assert drift(alone=70, wrong=8) == ["error"]
    assert drift(alone=45, wrong=0) == ["coverage"]


async def test_a_busy_data_folder_with_a_policy_is_not_worked_around(tmp_path, monkeypatch):
    monkeypatch.setattr(connect, "_LOCK_WAIT_S", 0)
    settings = Settings(data_dir=tmp_path, log_level="info")
    monkeypatch.setattr("magi_shared.telemetry.configure_logs", lambda _: None)
    async with connect.connect(settings) as holder:
        await holder.api.request("PUT", "councils/default/policy", json={"fit": None})
        with pytest.raises(StoreBusy):
            async with connect.connect(settings, ["persona"], needs_history=False):
                pass
