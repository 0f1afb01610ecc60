import json

import pytest

from testbed.scripted_model import Reply
from tests.gateway.test_access import ADMIN, ask, holding, new_key
from tests.trust.cases import SPLIT


def path(result):
    return f"/api/v1/cases/{result.case_id}/label"


async def labels(magi, **options):
    return (await magi.http.get("/api/v1/labels", **options)).json()["labels"]


async def test_a_label_leaves_the_ruling_can_be_mended_and_goes_with_its_case(magi, run):
    result = await magi.client.ask("Ship?")
    done = await run("label", result.case_id, "Wrong", "--note=It broke.")
    assert done.out == "local says reject: the council was wrong. It broke.\n"
    assert await magi.client.result(result.case_id) == result
    await run("label", result.case_id, "approve")
    [label] = await labels(magi)
    assert (label["format"], label["right"], label["source"]) == (1, True, "volunteered")
    assert json.loads((await run("label", result.case_id, "--json")).out) == label
    assert (await run("label", result.case_id, "--remove")).code == 0
    assert (await run("label", result.case_id)).code == 2

    await run("label", result.case_id, "right")
    await magi.http.delete(f"/api/v1/cases/{result.case_id}")
    assert await labels(magi) == []
    assert (await magi.http.post(path(result), json={"right": True})).status_code == 404


@pytest.mark.parametrize(
    "body", [{}, {"right": "no"}, {"right": True, "verdict": "reject"}, {"verdict": "held"}]
)
async def test_a_label_says_one_clear_thing(magi, body):
    assert (await magi.http.post("/api/v1/cases/any/label", json=body)).status_code == 400


async def test_only_a_closed_ruling_takes_a_label_and_a_person_s_is_one(magi):
    waiting = await magi.client.ask(f"Ship? {SPLIT}", on_split="human")
    magi.model.script = lambda _: Reply(status=400)
    for result in (waiting, await magi.client.ask("Ship?")):
        assert (await magi.http.post(path(result), json={"right": True})).status_code == 409
    await magi.client.rule(waiting.case_id, "reject", "Too risky.")
    await magi.client.wait(waiting.case_id)
    [label] = await labels(magi)
    assert (label["source"], label["right"], label["note"]) == ("ruling", False, "Too risky.")


async def test_owners_and_scopes(deploy):
    magi = await deploy(
        "gatekeeper", "persona", "judge", "gateway", bootstrap_key=ADMIN, audit_rate=1
    )
    agent, other = await new_key(magi, "agent"), await new_key(magi, "other")
    auditor, late = [await new_key(magi, name, "approve") for name in ("auditor", "late")]
    at = f"/api/v1/cases/{(await ask(magi, agent)).json()['case_id']}/label"

    async def status(key, method, url=at, **body):
        sent = await magi.http.request(method, url, json=body or None, headers=holding(key["key"]))
        return sent.status_code

    assert await status(agent, "POST", right=True) == 403
    assert await status(auditor, "POST", right=True) == 200
    assert await status(auditor, "POST", right=False) == 200
    assert await status(late, "POST", right=True) == 404
    assert [await status(key, "GET") for key in (agent, other)] == [200, 404]
    assert await status(agent, "DELETE") == 403
    seen = [await labels(magi, headers=holding(k["key"])) for k in (agent, auditor, other, late)]
    assert list(map(len, seen)) == [1, 1, 0, 0]

    policy = "/api/v1/councils/default/policy"
    assert await status(auditor, "PUT", policy, fit=None) == 403
    assert await status({"key": ADMIN}, "PUT", policy, fit=None) == 200
    assert await status(auditor, "DELETE", policy) == 403
    assert await status({"key": ADMIN}, "PUT", "/api/v1/councils/a.>/policy", fit=None) == 400
    assert await status({"key": "none"}, "GET", "/api/v1/trust") == 401
