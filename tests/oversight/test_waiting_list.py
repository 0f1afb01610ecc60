"""What the waiting list tells each person of a thing, before and after it is settled."""

import asyncio
import json

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input

from magi._cli.session.connect import Gateway
from magi._cli.session.prompts import ask_person
from magi._connection import Connection
from testbed.company import company
from tests.oversight.test_approvers import SPLIT, payment
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("oversight")


async def listed(person, **params):
    return (await person.http.get("waiting", params=params)).raise_for_status().json()["items"]


async def standing(person, id):
    return (await person.http.get("waiting/standings", params={"id": id})).json()["standings"][0]


async def settled(person, id):
    found = (await standing(person, id))["settled"]
    return found and (found["how"], found["by"])


async def test_a_call_shows_its_task_its_signatures_and_who_may_decide(magi, team, ran, run_as):
    pending = await payment(magi, context={"order": "A-7\x1b[2J"}, metadata={"shop": "kyoto"})
    case = {"case_id": pending.case_id}
    await team.one.client.approve(pending.id, True)

    [item] = await listed(team.one_again, **case, mine=True, q="a-7 ANN")
    about = item["owner"], item["question"], item["context"], item["metadata"]
    assert about == ("asker", "Settle up", {"order": "A-7\x1b[2J"}, {"shop": "kyoto"})
    assert item["signatures"] == [{"by": "one", "answer": "approve", "yours": True}]
    assert (item["needed"], item["may_decide"]) == (2, True)
    for person, why in ((team.asker, "You asked"), (team.admin, "group sre")):
        [item] = await listed(person, **case)
        assert (item["may_decide"], why in item["why_not"]) == (False, True)
        assert await listed(person, **case, mine=True) == []
    assert await listed(team.support, **case) == []
    assert await settled(team.support, pending.id) == ("gone", None)

    shown = (await run_as(team.two, "approvals", "--case", pending.case_id)).out
    for told in ("Settle up", "A-7", "shop=kyoto", "asker", "1 of 2: one", "approvals approve"):
        assert told in shown
    assert "\x1b" not in shown
    shown = (await run_as(team.asker, "inbox", "--case", pending.case_id)).out
    assert ("You asked for this" in shown, "approvals approve" in shown) == (True, False)

    await team.two.client.approve(pending.id, True)
    await team.asker.client.wait(pending.case_id)
    assert await settled(team.asker, pending.id) == ("approved", "one and two")


async def test_the_prompt_asks_only_who_may_decide_and_says_when_more_must(magi, team, ran, capfd):
    pending = await payment(magi)

    async def says_yes(person):
        async with Connection(magi.url, person.key) as api:
            with create_pipe_input() as keyboard, create_app_session(keyboard):
                asking = asyncio.create_task(
                    ask_person(Gateway(person.client, api, False), pending)
                )
                while not (await asyncio.wait([asking], timeout=0.05))[0]:
                    keyboard.send_text("y\n")
                return asking.result(), capfd.readouterr().err

    for person, told in ((team.asker, "You asked for this"), (team.one, "It takes 2 people")):
        is_settled, shown = await says_yes(person)
        assert (is_settled, told in shown, "Approve?" in shown) == (False, True, person is team.one)
    assert (await says_yes(team.two))[0]
    await team.asker.client.wait(pending.case_id)
    assert ran == [("ann", 5)]


async def test_a_question_that_is_cut_says_so_and_leads_to_the_whole(team, run_as):
    asked = {"council": "deploy", "context": "line\n" * 1000 + "The end"}
    case_id = (await team.asker.client.ask(f"{SPLIT} {'x' * 2000}", **asked)).case_id
    [item] = await eventually(lambda: listed(team.one, case_id=case_id))
    assert item["cut"] == ["question", "context"]
    texts = item["question"], item["context"], item["summary"].partition("\n")[0]
    assert [text[-1] for text in texts] == ["…"] * 3

    shown = (await run_as(team.one, "approvals", "--case", case_id)).out
    [whole] = [line.partition("#")[0].split()[1:] for line in shown.splitlines() if "# " in line]
    assert "The end" in (await run_as(team.one, *whole)).out

    await team.two.client.rule(case_id, "reject", "Too long")
    assert await settled(team.one, item["id"]) == ("rejected", "two")
    assert await settled(team.support, item["id"]) == ("gone", None)


async def test_an_expiry_is_not_taken_for_a_persons_ruling(team):
    case_id = (await team.asker.client.ask(SPLIT, council="hurried")).case_id
    await team.asker.client.wait(case_id)
    assert await settled(team.asker, f"{case_id}-split") == ("expired", None)


async def audited(team, word):
    """Three cases that wait for an audit."""
    ask, policy = team.asker.client.ask, "councils/refunds/policy"
    fit = {"max_error": 0.1, "confidence": 0.9, "cases": 200, "covered": 150, "errors": 3}
    sha256 = (await ask("Refund?", council="refunds")).final.council.sha256
    fit |= {"council_sha256": sha256, "threshold": {"agreement": 1}}
    await team.admin.http.put(policy, json={"fit": fit, "audit_rate": 1})
    ids = [(await ask(f"{word} {n}?", council="refunds")).case_id for n in range(3)]
    await team.admin.http.delete(policy)
    return ids


async def test_audits_are_marked_together_and_one_that_is_settled_is_left(team, run_as):
    ids = await audited(team, "Repay")
    assert [item["case_id"] for item in await listed(team.one, kind="audit", q="repay")] == ids

    assert (await run_as(team.two, "inbox", "audit", "Wrong", ids[0])).code == 0
    marked = await run_as(team.one, "inbox", "audit", "right", ",".join(ids), "nope", "--json")
    refused = {ids[0]: "it was already marked wrong by two", "nope": "no such audit is waiting"}
    assert (marked.code, json.loads(marked.out)) == (2, {"marked": ids[1:], "refused": refused})
    assert (await run_as(team.two, "inbox", "audit", "right", *ids[1:])).code == 0
    assert await settled(team.two, f"{ids[1]}-audit") == ("right", "one")
    assert await listed(team.one, kind="audit", q="repay") == []


async def test_routes_and_todos_are_listed_with_the_rest_and_name_who_answered(magi, team):
    magi.model.script, http = company, team.asker.http
    id = (await http.post("intake/input", json={"content": "Maybe a bug in billing"})).json()["id"]
    todos = [{"title": "Billing, some day"}, {"title": "Billing, soon", "due": "2030-01-01"}]
    undated, dated = [(await http.post("records/todos", json=each)).json()["id"] for each in todos]

    async def in_order():
        found = await listed(team.asker, q="billing", mine=True)
        return [item["id"] for item in found] == [f"{id}-route", dated, undated]

    await eventually(in_order)
    assert await listed(team.one, q="billing") == []
    await magi.stop("recorder")
    without = (await http.get("waiting?q=billing")).json()
    await magi.start("recorder")
    assert ([item["record"]["id"] for item in without["items"]], without["total"]) == ([id], 1)
    assert "Todos are missing" in without["notice"]

    await http.post(f"intake/{id}/confirm", json={"action": "confirm"})
    await team.admin.http.post(f"todos/{dated}/answer", json={"action": "done"})
    await team.asker.client.wait(id)
    assert await settled(team.asker, f"{id}-route") == ("confirmed", "asker")
    assert (await settled(team.asker, dated))[0] == "done"
    assert await settled(team.one, dated) == ("gone", None)


async def test_a_reader_gets_another_owners_conversation_and_an_approver_does_not(team):
    first = await team.asker.client.ask("First?")
    asked = {"council": "deploy", "conversation_id": first.conversation_id}
    case_id = (await team.asker.client.ask(SPLIT, **asked)).case_id
    await eventually(lambda: listed(team.one, case_id=case_id))
    path = f"cases/{case_id}/conversation"
    read = (await team.admin.http.get(path)).json()
    assert (read["owner"], [t["question"] for t in read["turns"]]) == ("asker", ["First?", SPLIT])
    assert (await team.one.http.get(path)).json()["turns"] == []
    assert (await team.support.http.get(path)).status_code == 404
    await team.asker.client.cancel(case_id)
