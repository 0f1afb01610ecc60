"""A later stage is called only if it can matter."""

import asyncio

import pytest

from magi_shared.contract.trust import Policy
from testbed.scripted_model import Reply, default, vote
from tests.ballots.conftest import COUNCILS
from tests.trust.test_policies import fit
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("ballots")

SPLIT = "Ship it? [BALTHASAR:reject]"


async def asked(magi, question, council="thrifty", **fields):
    magi.model.calls.clear()
    result = await magi.client.ask(question, council=council, **fields)
    return result, len(magi.model.calls)


async def test_the_third_seat_is_paid_for_only_if_the_first_two_differ(magi):
    (agreed, two), (split, three) = await asked(magi, "Ship it?"), await asked(magi, SPLIT)
    assert (agreed.approved, agreed.final.not_asked, two) == (True, ["CASPER-3"], 2)
    assert (split.approved, split.final.not_asked, three) == (True, [], 3)
    assert agreed.final.summary.endswith("Not asked: CASPER-3.")
    assert agreed.final.council == split.final.council


async def test_a_veto_in_a_later_stage_is_asked_before_an_approval_only(magi):
    vetoed, three = await asked(magi, SPLIT, "code-review")
    _, two = await asked(magi, "Merge? [MELCHIOR:reject] [CASPER:reject]", "code-review")
    assert (vetoed.final.verdict, three, two) == ("rejected", 3, 2)


async def test_a_sure_screen_approves_alone_unless_the_request_is_stricter(magi):
    assert (await asked(magi, "Ship it?", "screened"))[1] == 3
    magi.model.script = lambda _: vote(confidence=0.95)
    result, calls = await asked(magi, "Ship it?", "screened")
    assert (result.approved, calls, magi.model.calls[0].model) == (True, 1, "claude-haiku-5-5")
    assert "a screening stage was sure enough" in result.final.summary
    assert (await asked(magi, "Ship it?", "screened", rule="unanimous"))[1] == 3
    assert (await asked(magi, "Ship it?", "screened", on_split="human"))[1] == 3


async def test_a_stage_that_fails_or_runs_out_of_time_leaves_the_next_its_own_time(magi):
    never = asyncio.Event()
    for broken in (Reply(status=401), vote(gate=never)):
        magi.model.script = lambda s, b=broken: b if s.persona == "MELCHIOR" else default(s)
        result, _ = await asked(magi, "Ship it?", deadline_s=3)
        assert (result.approved, result.final.degraded) == (True, True)
    never.set()


async def test_a_policy_lets_stages_skip_only_if_it_was_fitted_with_them(magi):
    async def govern(sha256):
        policy = Policy(council="thrifty", fit=fit(sha256), audit_rate=0, by="test")
        await magi.bus.policies.set(policy)

    staged = (await asked(magi, SPLIT))[0].final.council.sha256
    await govern((await asked(magi, "Ship it?", "default"))[0].final.council.sha256)
    result, calls = await asked(magi, "Ship it?")
    assert (result.status, calls) == ("waiting", 3)
    await govern(staged)
    result, calls = await asked(magi, "Ship it?")
    assert (result.approved, calls) == (True, 2)


async def test_the_hash_follows_a_seat_that_is_not_asked_and_a_new_judge_goes_on(deploy, tmp_path):
    magi = await deploy("gatekeeper", "persona", "gateway", councils=COUNCILS)
    case_id = await magi.client.submit(SPLIT, council="thrifty")
    await eventually(lambda: len(magi.model.calls) == 2)
    await magi.start("judge", "judge-2")
    before = await magi.client.wait(case_id)
    assert (before.approved, len(magi.model.calls)) == (True, 3)

    (tmp_path / "casper.yaml").write_text("role: a poet")
    await magi.stop("persona")
    await magi.start("persona", agents=tmp_path)

    async def changed():
        after, calls = await asked(magi, "Ship it?")
        return calls == 2 and after.final.council.sha256 != before.final.council.sha256

    await eventually(changed)
