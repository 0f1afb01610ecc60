"""What keeps the labels a fair sample of one council."""

import pytest

from magi_shared.evaluation.trials import Trial, of_one_council
from tests.precedents.tickets import at, state_of
from tests.trust.test_policies import fit


async def govern(magi, council, audit_rate):
    sha256 = (await magi.client.ask("Who sits?", council=council)).final.council.sha256
    policy = {"fit": fit(sha256).model_dump(), "audit_rate": audit_rate}
    await magi.http.put(at(council, "policy"), json=policy)


async def test_a_mark_that_is_removed_and_made_again_stays_in_the_sample(magi):
    await govern(magi, "audited", 1)
    alone = await magi.client.ask("Ship?", council="audited")
    held = await magi.client.ask("Ship? [CASPER:reject]", council="audited")
    await magi.http.post(
        f"/api/v1/cases/{held.case_id}/ruling", json={"reason": "I looked", "verdict": "reject"}
    )
    await magi.bus.cases.until_closed(held.case_id)
    labels = [f"/api/v1/cases/{each.case_id}/label" for each in (alone, held)]
    await magi.http.post(labels[0], json={"right": False})
    for label in labels:
        await magi.http.delete(label)
    assert (await state_of(magi, "audited"))["audits_waiting"] == 2
    for label in labels:
        await magi.http.post(label, json={"verdict": "reject"})
    now = await state_of(magi, "audited")
    counts = now["error"]["count"], now["error"]["of"], now["sampled_labels"], now["audits_waiting"]
    assert (counts, now["usable_labels"]) == ((1, 1, 2, 0), 2)


async def test_a_ruling_that_its_request_adjusted_is_withheld_and_voids_nothing(magi):
    await govern(magi, "adjusted", 0)
    usual = await magi.client.ask("Ship?", council="adjusted", rule="majority")
    strict = await magi.client.ask("Ship?", council="adjusted", rule="unanimous")
    assert (usual.final.council.adjusted, strict.proposed.council.adjusted) == ((), ("rule",))
    assert strict.notice.startswith("The request changed the council's rule, and the calibration")
    await magi.http.post(
        f"/api/v1/cases/{strict.case_id}/ruling", json={"reason": "I looked", "verdict": "approve"}
    )
    await magi.bus.cases.until_closed(strict.case_id)
    now = await state_of(magi, "adjusted")
    assert (now["state"], now["coverage"]["of"], now["sampled_labels"]) == ("active", 1, 0)

    trials = [Trial(r.case_id, "", "approve").ruled(r.final or r.proposed) for r in (usual, strict)]
    kept, [note] = of_one_council(trials)
    assert (kept, "requests adjusted the council" in note) == (trials[:1], True)
    assert of_one_council(trials[1:]) == (trials[1:], [])


@pytest.mark.parametrize(
    ("fields", "adjusted"),
    [
        ({"on_split": "debate"}, ("on_split",)),
        ({"options": ["a", "b"]}, ("ballot",)),
        ({"agent_configs": {"casper": {"role": "Cook"}}}, ("agent_configs",)),
    ],
)
async def test_a_ruling_says_what_its_request_adjusted(magi, fields, adjusted):
    assert (await magi.client.ask("Ship?", **fields)).final.council.adjusted == adjusted
