"""Listing, reading and editing records."""

import pytest

pytestmark = pytest.mark.xdist_group("inbox")

BUG = {"title": "It\0 hangs", "severity": "High", "steps": ["Wait"], "test_cases": []}


async def test_a_record_is_its_owners_alone(owner, new_owner):
    other, auditor = await new_owner(), await new_owner("read-all")
    await owner.done("Feature: tags")
    [todo], [item] = await owner.records("todos"), await owner.records("inputs")
    path, answer = f"records/todos/{todo['id']}", f"todos/{todo['id']}/answer"
    changes = [
        ("PATCH", path, {"title": "Mine"}),
        ("DELETE", path, {}),
        ("POST", answer, {"action": "approve"}),
        ("POST", f"intake/{item['id']}/confirm", {"action": "discard"}),
    ]

    for method, where, fields in changes:
        assert (await other.refused(method, where, **fields))[0] == 404
        assert (await auditor.refused(method, where, **fields))[0] == 403
    assert (await other.refused("GET", path))[0] == 404
    assert await auditor.get(path) == todo
    assert await other.records("todos") == (await other.get("inbox"))["todos"] == []
    assert (await other.get("handoffs"))["handoffs"] == (await other.get("spend"))["rows"] == []
    assert (await other.get("activity", agent="pm"))["activity"] == []
    assert (await other.refused("POST", "records/projects", title="P", about=todo["about"]))[
        0
    ] == 400


async def test_an_edit_is_checked_and_can_be_made_conditional(owner):
    lead = await owner.post(
        "records/leads", title="L", company="Acme", next_actions=[], meddic={"metrics": "2 h a day"}
    )
    path = f"records/leads/{lead['id'].lower()}"
    edited = await owner.send("PATCH", path, meddic={"champion": "Ops"}, status="Won", version=1)
    assert [edited.json()[name] for name in ("status", "version")] == ["won", 2]
    assert not {"metrics", "champion"} & set(edited.json()["unknowns"])

    assert (await owner.refused("PATCH", path, title="Late", version=1))[0] == 409
    for fields, cause in [
        ({"owner": "me"}, "'owner' of a lead cannot be edited"),
        ({"titel": "x"}, "unknown field 'titel'"),
        ({"status": "a.>"}, "must be one of new, qualified"),
        ({"amount": -1}, "'amount'"),
        ({"title": " "}, "'title'"),
    ]:
        status, message = await owner.refused("PATCH", path, **fields)
        assert (status, cause in message) == (400, True), message

    todo = await owner.post("records/todos", title="Call", due="2027年3月4日")
    assert todo["due"] == "2027-03-04"
    path = f"records/todos/{todo['id']}"
    assert "more than one day" in (await owner.refused("PATCH", path, due="03/04/2027"))[1]
    assert "cannot be edited" in (await owner.refused("PATCH", path, status="approved"))[1]
    assert (await owner.post(f"todos/{todo['id']}/answer", action="done"))["status"] == "done"


async def test_large_records_are_paged_to_fit_the_bus(owner):
    steps = ["語" * 1000] * 50
    for _ in range(3):
        await owner.post("records/bugs", **BUG | {"steps": steps, "test_cases": steps})

    first = await owner.get("records/bugs")
    rest = await owner.get("records/bugs", cursor=first["next_cursor"])
    assert (len(first["records"]), len(rest["records"])) == (2, 1)
