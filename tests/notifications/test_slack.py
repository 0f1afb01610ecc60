"""Slack, through its own SDK, against a stand-in."""

import json
import sys
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from magi import Client
from magi_gateway.auth.people import owner_of, person_in
from magi_gateway.auth.sessions import Sessions
from magi_shared.stores.notices import Notices
from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.approvals.test_approvals import start
from tests.notifications.conftest import CONSOLE, FILES, SERVICES, SPLIT
from tests.notifications.slack_stand_in import SIGNING_SECRET, refusal, signed, slack_stand_in
from tests.waiting import eventually

ADMIN = {"Authorization": "Bearer an-admin-key-of-enough-length"}
CLICKS = "/api/v1/slack/clicks"
GROUPS = {"asker": "sre", "one": "sre", "two": "sre", "support": "support"}
REFUND = [("refund", {"order": "A-17", "amount": 90_000})]


async def new_key(magi, owner, scopes, *groups, **more):
    wanted = {"owner": owner, "scopes": scopes, "groups": groups} | more
    made = await magi.http.post("/api/v1/keys", json=wanted, headers=ADMIN)
    return made.raise_for_status().json()


@pytest.fixture(scope="module")
async def running():
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(slack_stand_in())
        settings = slack.settings | {
            "slack_signing_secret": SIGNING_SECRET,
            "slack_users": [f"U{name.upper()}={name}" for name in (*GROUPS, "former")]
            + [f"UANN={owner_of(slack.url, 'ann')}"],
            # No provider is asked: a test begins the session itself.
            "oidc_issuer": slack.url,
            "oidc_client_id": "magi",
            "oidc_client_secret": "a dummy secret",
            "group_scopes": {"sre": ["approve"]},
            "bootstrap_key": ADMIN["Authorization"].removeprefix("Bearer "),
        }
        magi = await stack.enter_async_context(deployed(*SERVICES, **FILES, **settings))
        magi.slack, magi.team = slack, SimpleNamespace()
        for name, group in GROUPS.items():
            key = (await new_key(magi, name, ["ask", "approve"], group))["key"]
            setattr(magi.team, name, await stack.enter_async_context(Client(magi.url, api_key=key)))
        yield magi


@pytest.fixture
def magi(running):
    running.model.script = default
    running.slack.notes.clear()
    sys.modules["refund_desk"].RAN.clear()
    return running


async def split(magi, question=SPLIT, council="deploy", **more):
    case = await magi.team.asker.ask(question, council=council, **more)
    return case.case_id, await magi.slack.message(case.case_id)


async def call(magi, calls=REFUND, **more):
    case = await start(magi, calls, agent="cashier", client=magi.team.asker, **more)
    return case.case_id, await magi.slack.message(case.case_id)


async def click(magi, button, member):
    body = magi.slack.payload(button, member)
    (await magi.http.post(CLICKS, content=body, headers=signed(body))).raise_for_status()


async def note(magi):
    await eventually(lambda: magi.slack.notes)
    return magi.slack.notes.pop(0)[1]


async def says(message, words):
    await eventually(lambda: words in message.words)


async def status(magi, case_id):
    return (await magi.bus.cases.result((await magi.bus.cases.latest_state(case_id)).state)).status


async def test_a_call_is_shown_whole_and_runs_once_two_people_have_approved(magi):
    case_id, message = await call(magi, metadata={"ticket": "T-9"})
    assert message["channel"] == "C0REFUNDS"
    for shown in ("Settle up", '"order": "A-17"', '"amount": 90000', "ticket: T-9", "2 people"):
        assert shown in message.words
    approve = message.buttons["Approve"]
    assert "90000" in approve["confirm"]["text"]["text"]
    assert message.buttons["Open in MAGI"]["url"] == f"{CONSOLE}/#/cases/{case_id}"

    await click(magi, approve, "UONE")
    assert "1 of the 2" in await note(magi)
    await says(message, "1 of 2 approvals: one.")
    await click(magi, approve, "UONE")
    assert "each person counts once" in await note(magi)
    await magi.team.one.approve(json.loads(approve["value"])["pending_id"], True)
    assert await status(magi, case_id) == "waiting"

    await click(magi, approve, "UTWO")
    await says(message, "Approved by one and two.")
    assert list(message.buttons) == ["Open in MAGI"]
    await magi.team.asker.wait(case_id)
    await click(magi, approve, "UTWO")
    assert "no longer waiting" in await note(magi)
    assert sys.modules["refund_desk"].RAN == [("A-17", 90_000)]


async def test_one_denial_ends_a_call_that_came_with_the_councils_votes(magi):
    _, message = await call(magi, [("write_off", {"order": "A-1"})], votes={"CASPER": "reject"})
    assert "CASPER-3: reject (80%)" in message.words
    await click(magi, message.buttons["Deny"], "UTWO")
    await says(message, "Denied by two.")


async def test_a_forged_or_stale_request_is_refused_and_decides_nothing(magi):
    case_id, message = await split(magi)
    body = magi.slack.payload(message.buttons["Approve"], "UONE")
    good = signed(body)
    for headers in (
        {},
        ADMIN,
        signed(body, secret="another secret"),
        signed(magi.slack.payload(message.buttons["Deny"], "UONE")),
        signed(body, age_s=310),
        signed(body, age_s=-310),
        good | {"X-Slack-Request-Timestamp": "9" * 400},
        signed(body, age_s=310) | {"X-Slack-Request-Timestamp": good["X-Slack-Request-Timestamp"]},
    ):
        assert (await magi.http.post(CLICKS, content=body, headers=headers)).status_code == 401
    for odd in ("", "payload=%7B", "payload=%7B%7D"):
        assert (await magi.http.post(CLICKS, content=odd, headers=signed(odd))).status_code == 400
    await click(magi, message.buttons["Open in MAGI"], "UONE")
    assert await status(magi, case_id) == "waiting"

    assert (await magi.http.post(CLICKS, content=body, headers=good)).status_code == 200
    final = (await magi.team.asker.wait(case_id)).final
    assert (final.verdict, final.by, final.reason) == ("approved", "one", "Approved in Slack")


async def test_a_click_counts_only_from_someone_who_may_decide_now(magi):
    case_id, message = await split(magi)
    assert "MELCHIOR-1: approve" in message.words
    approve = message.buttons["Approve"]
    revoked = await new_key(magi, "former", ["approve"], "sre")
    (await magi.http.delete(f"/api/v1/keys/{revoked['id']}", headers=ADMIN)).raise_for_status()
    await new_key(magi, "former", ["approve"], "sre", expires_in=0.001)
    await new_key(magi, "former", ["ask"], "sre")
    await new_key(magi, "support", ["ask"], "sre")
    for member, why in (
        ("USTRANGER", "add USTRANGER to MAGI_SLACK_USERS"),
        ("UASKER", "You asked for this"),
        ("USUPPORT", "Only someone in the group sre"),
        ("UFORMER", "no valid key"),
    ):
        await click(magi, approve, member)
        assert why in await note(magi)

    elsewhere = json.loads(approve["value"]) | {"asked": "2026-01-01T00:00:00Z"}
    await click(magi, approve | {"value": json.dumps(elsewhere)}, "UONE")
    assert "no longer waiting" in await note(magi)

    body = magi.slack.payload(approve, "UFORMER")
    request = {"content": body, "headers": signed(body)}
    await magi.http.post(CLICKS, **request)
    assert "no valid key" in await note(magi)
    await new_key(magi, "former", ["approve"], "sre")
    await magi.http.post(CLICKS, **request)
    assert "handled already" in await note(magi)
    assert await status(magi, case_id) == "waiting"


async def test_someone_who_signs_in_clicks_with_the_groups_of_their_session(magi):
    async def unaudited(*_, **__):
        pass

    sessions = Sessions(magi.bus.js, magi.settings, unaudited)
    claims = {"iss": magi.slack.url, "sub": "ann", "name": "Ann", "groups": ["SRE"]}
    secret = await sessions.begin(ann := person_in(claims, "groups"))
    _, message = await call(magi)
    await click(magi, message.buttons["Approve"], "UANN")
    assert "1 of the 2" in await note(magi)
    await says(message, f"1 of 2 approvals: Ann ({ann.owner}).")
    await sessions.end(secret)
    await click(magi, message.buttons["Deny"], "UANN")
    assert "not signed in" in await note(magi)


async def test_a_call_too_long_to_show_gets_a_link_and_no_approve_button(magi):
    _, message = await call(magi, [("refund", {"order": "A" * 3000, "amount": 90_000})])
    assert list(message.buttons) == ["Deny", "Open in MAGI"]
    assert "too long to show whole" in message.words


async def test_an_agents_question_gets_a_link_and_is_updated_when_answered(magi):
    case_id, message = await call(magi, [("ask_owner", {"question": "Which order?"})])
    assert ("Which order?" in message.words, list(message.buttons)) == (True, ["Open in MAGI"])
    [(_, pending)] = [each async for each in magi.bus.pending.waiting(case_id)]
    key = (await new_key(magi, "asker", ["ask"]))["key"]
    headers = {"Authorization": f"Bearer {key}"}
    await magi.http.post(f"/api/v1/inputs/{pending.id}", json={"output": "A"}, headers=headers)
    await says(message, "Answered by asker.")


async def test_a_choice_has_a_button_for_each_option(magi):
    case_id, message = await split(magi, "Which? [CASPER:P2]", "triage")
    assert list(message.buttons) == ["P1", "P2", "P3", "Open in MAGI"]
    await click(magi, message.buttons["P3"], "UONE")
    await says(message, "So far one chose P3.")
    await magi.team.two.rule(case_id, "P3", "<!channel> It is mild")
    await says(message, "P3 was chosen by one and two.")
    assert "It is mild" in message.words


async def test_the_message_says_so_when_the_wait_expires_or_is_cancelled(magi):
    _, expiring = await split(magi, council="hurried")
    case_id, cancelled = await call(magi)
    await magi.team.asker.cancel(case_id)
    await says(cancelled, "The case was cancelled.")
    await says(expiring, "Expired: nobody answered in time.")
    assert list(expiring.buttons) == list(cancelled.buttons) == ["Open in MAGI"]


async def test_what_is_settled_while_its_message_is_on_its_way_is_still_updated(magi):
    slack = magi.slack
    slack.answering.clear()
    slack.calls.clear()
    case = await magi.team.asker.ask(SPLIT, council="deploy")
    await eventually(lambda: slack.calls)
    await magi.team.one.rule(case.case_id, "reject", "Not today")
    await magi.team.asker.wait(case.case_id)
    slack.answering.set()
    await says(await slack.message(case.case_id), "Rejected by one.")


async def test_a_case_deleted_while_slack_fails_loses_its_buttons_and_leaves_nothing(magi):
    case_id, message = await split(magi)
    magi.slack.refusals[:] = [refusal("service_unavailable", 503) for _ in range(50)]
    await magi.team.asker.cancel(case_id)
    await eventually(lambda: magi.bus.cases.closed_at(case_id))
    await magi.bus.cases.delete(case_id, by="asker")
    magi.slack.refusals.clear()
    await says(message, "The case was deleted.")
    assert (message.buttons, "Deploy?" in message.words) == ({}, False)

    async def forgotten():
        return not await Notices(magi.bus.work).messages(case_id)

    await eventually(forgotten)
    assert not await Notices(magi.bus.work).kept(f"{case_id}-split")


async def test_slacks_own_pause_is_kept_when_it_limits_the_rate(magi):
    magi.slack.calls.clear()
    magi.slack.refusals.append(refusal("ratelimited", 429, **{"Retry-After": "2"}))
    await split(magi)
    (_, refused), *_, (_, taken) = magi.slack.calls
    assert taken - refused >= 2
