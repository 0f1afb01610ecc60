import json

import pytest

from magi import Client
from magi_gatekeeper.council_files import load_councils
from magi_shared.contract.errors import Refusal
from tests.precedents.tickets import add, at
from tests.trust.cases import save

GOLD = "Gold customers get 60 days"


async def shown(magi, council, question, client=None, **fields):
    """The ids that the ruling names, and what the seat was told."""
    result = await (client or magi.client).ask(question, council=council, **fields)
    return [each.id for each in result.final.precedents], magi.model.calls[-1].prompt


@pytest.mark.slow
async def test_what_a_person_said_reaches_the_next_case_until_it_is_taken_back(magi, run):
    async def cited():
        return await shown(magi, "refunds", "Refund a Gold customer after 50 days?")

    first = await magi.client.ask("Refund after 45 days?", council="refunds", context="Tier: Gold")
    assert (await cited())[0] == [], "A model's own ruling is no precedent"
    case = f"/api/v1/cases/{first.case_id}"
    await magi.http.post(f"{case}/overruling", json={"reason": GOLD})
    ids, prompt = await cited()
    line = {"question": first.question, "context": "Tier: Gold", "answer": "reject", "reason": GOLD}
    assert (ids, json.dumps(line, separators=(",", ":")) in prompt) == ([first.case_id], True)

    assert (await run("precedents", "remove", first.case_id, "--council=refunds")).code == 0
    assert ((await cited())[0], (await magi.http.get(f"{case}/label")).status_code) == ([], 200)
    await magi.http.post(f"{case}/label", json={"verdict": "reject"})
    assert GOLD in (await cited())[1]
    for _ in range(2):
        added = await magi.http.post(f"{case}/label", json={"verdict": "reject", "note": "Still"})
        assert added.json()["note"] == f"Still\n{GOLD}"
    changed = await magi.http.post(f"{case}/label", json={"verdict": "approve"})
    assert changed.json()["note"] == f"Before that, local said reject: Still\n{GOLD}"
    assert GOLD not in (await cited())[1], "It was the reason for another answer"
    await magi.http.delete(f"{case}/label")
    assert (await cited())[0] == []
    await magi.http.post(f"{case}/label", json={"verdict": "reject", "note": GOLD})
    assert GOLD in (await cited())[1]
    await magi.http.delete(case)
    ids, prompt = await cited()
    assert (ids, GOLD in prompt) == ([], False)
    assert b"Tier: Gold" not in (magi.settings.data_dir / "records.sqlite").read_bytes()


@pytest.mark.slow
async def test_an_owners_precedents_reach_another_only_if_the_council_shares_them(deploy, councils):
    magi = await deploy(councils=councils, embedding_model="openai:words")
    for council in ("private", "shared"):
        await add(magi, council, ("Refund Ann?", "approve", GOLD), owner="ann")
    made = await magi.http.post("/api/v1/keys", json={"owner": "root", "scopes": ["admin"]})
    magi.http.headers["Authorization"] = f"Bearer {made.json()['key']}"
    seen = {}
    for owner in ("ann", "Ann"):
        key = (await magi.http.post("/api/v1/keys", json={"owner": owner})).json()["key"]
        theirs = {"Authorization": f"Bearer {key}"}
        async with Client(magi.url, api_key=key) as client:
            prompts = [(await shown(magi, c, "Refund?", client))[1] for c in ("private", "shared")]
        found = (await magi.http.get(at("private"), params={"q": "Ann"}, headers=theirs)).json()
        seen[owner] = [GOLD in prompt for prompt in prompts], len(found["precedents"])
    assert seen == {"ann": ([True, True], 1), "Ann": ([False, True], 0)}
    past = {"precedents": [{"question": "Refund?", "answer": "approve"}]}
    assert (await magi.http.post(at("private"), json=past, headers=theirs)).status_code == 403


async def test_a_case_that_measures_the_seats_sees_neither_itself_nor_its_group(magi):
    past = ("Refund the lamp?", "approve", "itself"), ("Refund a lamp", "approve", "twin", "Lamps")
    await add(magi, "measured", *past, ("Refund the desk?", "reject", "other"))
    for fields, reasons in (({}, ["itself", "other"]), ({"leave_out": "lamps"}, ["other"])):
        ids, prompt = await shown(magi, "measured", "refund  the LAMP?", **fields)
        assert len(ids) == len(reasons)
        assert f'"reason":"{reasons[0]}"' in prompt


async def test_a_file_is_imported_once_and_its_bad_rows_are_named(magi, run):
    rows = (
        ["charged twice", "Billing", "\x1b[2JMoney"],
        ["app crash", "support", ""],
        ["hm", "x", ""],
    )
    save("past.csv", ["Question", "Label", "Reason"], *rows)
    done = await run("precedents", "add", "past.csv", "--council=imports")
    assert (done.code, done.out) == (2, "Added 2 precedents to imports.\n")
    assert "Row 4: Its label is 'x'. Write one of billing, support" in done.err
    again = await run("precedents", "add", "past.csv", "--council=imports")
    assert again.out == "Added 0 precedents to imports. 2 were there already.\n"

    listed = await run("precedents", "list", "--council=imports")
    assert ("Money" in listed.out, "\x1b" in listed.out) == (True, False)
    found = await run("precedents", "search", "crash now", "--council=imports", "--json")
    nearest, other = json.loads(found.out)["precedents"]
    assert (nearest["answer"], nearest["similarity"] >= 0.5, other["similarity"]) == (
        "support",
        True,
        0,
    )
    only = (await magi.http.get(at("imports"), params={"id": [other["id"], "gone"]})).json()
    assert [each["reason"] for each in only["precedents"]] == ["\x1b[2JMoney"]
    assert (await run("precedents", "remove", nearest["id"], "--council=imports")).code == 0
    assert (await magi.http.get(at("imports"))).json()["total"] == 1
    for id in (nearest["id"], "*", "a.b"):
        assert (await magi.http.delete(at("imports", f"precedents/{id}"))).status_code == 404
    assert (await magi.http.delete(at("triage", f"precedents/{other['id']}"))).status_code == 404


async def test_an_import_is_checked_whole_and_masked_as_a_request_would_be(magi):
    refused = await add(magi, "masked", ("Fine", "approve"), ("Not fine", "maybe"))
    assert (refused.status_code, (await magi.http.get(at("masked"))).json()["total"]) == (400, 0)
    await add(magi, "masked", (f"Use ghp_{'a1B2' * 9}?", "reject"))
    assert "a1B2" not in (await magi.http.get(at("masked"))).text


@pytest.mark.parametrize("keys", ["{}", "{show: 21}", "{show: yes please}", "{shwo: 5}", "5"])
def test_a_file_that_asks_for_no_use_of_precedents_is_refused(tmp_path, keys):
    (tmp_path / "odd.yaml").write_text(f"seats: [casper]\nprecedents: {keys}")
    with pytest.raises(Refusal, match="precedents"):
        load_councils(tmp_path)
