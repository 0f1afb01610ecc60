from datetime import timedelta

from magi_shared.bus.streams import CASES
from magi_shared.contract.base import now
from magi_shared.contract.events import Resumed, Waiting
from tests.judge.test_ruling import claim
from tests.waiting import eventually


async def test_the_deadline_stands_still_during_a_wait_and_runs_again_after_it(deploy):
    magi = await deploy("judge")
    cases, task = magi.bus.cases, claim(mode="task", deadline_s=0.01)
    pause = {"case_id": "c", "agent": "WORKER", "seat": "WORKER", "reason": "approval", "url": ""}
    await cases.append_state(task)
    await cases.append_once(Waiting(**pause, seconds_left=0.01))
    await cases.append_once(task.opened_event())

    async def looked_past_the_deadline():
        timer = await magi.bus.js.consumer_info(CASES, "judge-deadlines")
        return timer.delivered.consumer_seq >= 3

    await eventually(looked_past_the_deadline)
    assert (await cases.result(task)).status == "waiting"
    await cases.append_once(Resumed(**pause, leg=2, deadline=now() + timedelta(seconds=0.01)))
    assert (await cases.until_closed("c")).error.code == "deadline_exceeded"
