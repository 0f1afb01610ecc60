import asyncio
import json
from dataclasses import replace

import pytest

from magi_shared.bus import streams, subjects
from magi_shared.bus.log import Log
from magi_shared.contract.audit import AuditFilters
from magi_shared.stores.audit import AuditLog
from testbed.archive import claim
from testbed.scripted_model import default
from tests.oversight.test_approvers import payment

pytestmark = pytest.mark.xdist_group("oversight")


async def test_it_names_everyone_and_outlives_the_case_and_holds_none_of_its_text(team, run_as):
    asked = {"council": "deploy", "context": "xyzzy", "metadata": {"xyzzy": "xyzzy"}}
    case_id = (await team.asker.client.ask("xyzzy? [CASPER:reject]", **asked)).case_id
    for person in (team.one, team.two):
        await person.client.rule(case_id, "approve", "xyzzy")
    await team.asker.client.wait(case_id)
    await team.two.client.overrule(case_id, "xyzzy")
    await team.asker.http.delete(f"cases/{case_id}")

    printed = (await run_as(team.admin, "audit", f"--case={case_id}", "--json")).out
    assert [(entry["action"], entry["by"]) for entry in json.loads(printed)["entries"]] == [
        ("deleted", "asker"),
        ("overruled", "two"),
        ("approved", "two"),
        ("approved", "one"),
        ("asked", "asker"),
    ]
    assert "xyzzy" not in printed
    assert case_id in (await run_as(team.admin, "audit", "--action=Deleted", "--by=ASK")).out
    assert (await team.one.http.get("audit")).status_code == 403


async def test_it_has_denials_expiries_keys_and_policies(magi, team):
    await team.two.client.approve((await payment(magi)).id, False)
    magi.model.script = default
    await team.asker.client.wait(
        await team.asker.client.submit("Go? [CASPER:reject]", council="hurried")
    )
    await team.admin.http.put("councils/refunds/policy", json={"fit": None})
    await team.admin.http.delete("councils/refunds/policy")
    key = (await team.admin.http.post("keys", json={"owner": "brief"})).json()
    await team.admin.http.delete(f"keys/{key['id']}")

    entries = (await team.admin.http.get("audit?limit=8")).json()["entries"]
    assert [(entry["action"], entry["by"]) for entry in reversed(entries)] == [
        ("asked", "asker"),
        ("denied", "two"),
        ("asked", "asker"),
        ("denied", "(expiry)"),
        *(
            (action, "admin")
            for action in ("policy_set", "policy_removed", "key_created", "key_revoked")
        ),
    ]
    assert key["key"] not in json.dumps(entries)


async def opened(magi, count):
    for number in range(count):
        await magi.bus.cases.append_once(claim(f"case-{number}").opened_event())


async def test_services_that_copy_at_once_enter_each_deed_once(deploy):
    magi = await deploy("gateway")
    await opened(magi, 30)
    copiers = [AuditLog(Log(magi.bus.rpc, streams.AUDIT), magi.bus.log) for _ in range(4)]
    await asyncio.gather(*(each.catch_up() for each in copiers))

    first = await magi.bus.audit.page(AuditFilters(limit=20))
    rest = await magi.bus.audit.page(AuditFilters(before=first.next_before))
    assert [e.case_id for e in first.entries + rest.entries] == [
        f"case-{n}" for n in range(29, -1, -1)
    ]
    assert rest.next_before is None


def renamed(stored):
    return [*stored[:2], stored[2].replace(b'"by":"local"', b'"by":"other"'), *stored[3:]]


@pytest.mark.parametrize(
    ("forge", "removed", "said"),
    [
        (list, 3, "Entry 3 is missing"),
        (list, 1, "Entry 1 is missing"),
        (list, 5, "Entry 5 is missing"),
        (renamed, None, "Entry 3 has been changed"),
        (
            lambda stored: stored[:2] + stored[3:],
            None,
            "Entry 2 has been changed, or one beside it",
        ),
        (lambda stored: stored[1:], None, "follows one that is missing"),
        (lambda stored: stored[:-1], None, "No entry has the expected hash"),
    ],
)
@pytest.mark.slow
async def test_verify_finds_a_gap_or_a_change(deploy, run, forge, removed, said):
    magi = await deploy("gateway")
    await opened(magi, 5)
    whole = await run("audit", "verify", f"--url={magi.url}")
    assert (whole.code, "All 5 entries" in whole.out) == (0, True)

    # The stream refuses deletions, so it is made anew, as someone with the NATS password could.
    js, log = magi.bus.js, Log(magi.bus.rpc, streams.AUDIT)
    stored, config = [e.data async for e in log.read(">")], (await js.stream_info("AUDIT")).config
    await js.delete_stream(streams.AUDIT)
    await js.add_stream(replace(config, deny_delete=False))
    for data in forge(stored):
        await js.publish(subjects.AUDIT, data)
    if removed:
        await log.delete(removed)

    found = await run("audit", "verify", f"--url={magi.url}", f"--expect={whole.out.split()[-1]}")
    assert (found.code, said in found.err) == (1, True), found.err
