"""A backup of agents at work."""

import sys
from pathlib import Path

import pytest

from magi._cli.commands.backup import restore_from, save_to
from testbed.scripted_model import Reply

AGENTS = Path(__file__).parents[1] / "approvals/agents"
SERVICES = ("gatekeeper", "persona", "judge", "gateway")


def pay_whoever_is_named(seen):
    if seen.step:
        return Reply(seen.results[0].content)
    return Reply(calls=[("pay", {"to": seen.prompt.split()[-1]})])


async def approve(magi, case_id):
    listed = await magi.http.get("/api/v1/approvals", params={"case_id": case_id})
    [pending] = listed.json()["approvals"]
    await magi.client.approve(pending["id"], True)


@pytest.mark.slow
async def test_a_waiting_approval_is_kept_and_one_that_was_given_is_not_used_twice(
    deploy, tmp_path
):
    old, new = [await deploy(*SERVICES, agents=AGENTS) for _ in range(2)]
    old.model.script = new.model.script = pay_whoever_is_named
    paid = sys.modules["bank"].RAN
    paid.clear()
    for name in ("ann", "bob"):
        await old.client.ask(f"Pay {name}", mode="task", agent="teller", case_id=name)
    await old.stop("gatekeeper")
    await approve(old, "bob")
    await save_to(tmp_path / "backup", old.settings)
    await old.start("gatekeeper")
    assert (await old.client.wait("bob")).response == "paid bob"

    await new.stop()
    await restore_from(tmp_path / "backup", new.settings)
    await new.start(*SERVICES)
    assert "unknown" in (await new.client.wait("bob")).response
    await approve(new, "ann")
    assert (await new.client.wait("ann")).response == "paid ann"
    assert paid == [("bob", 1), ("ann", 1)]
    assert [call.step for call in new.model.calls] == [1, 1]
