import json
import re
import sys
from pathlib import Path

import pytest

from magi_persona.config.agent_files import load_agents
from testbed.scripted_model import Reply, vote
from tests.middleware.desk import Desk, by_goal, call, read, steps, todos, write

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/reference/middleware.md").read_text()
SERVICES = ("gatekeeper", "persona", "judge", "gateway")


async def test_the_code_review_reads_the_mounted_repository(deploy, monkeypatch):
    example = ROOT / "examples/code-review"
    monkeypatch.setenv("REPO", str(example / "sample"))
    desk = Desk(await deploy(*SERVICES, agents=example / "agents"))
    plan = steps(
        [todos("in_progress"), call("list_files", path="/repo")],
        call("task", description="Find queries built from text", files=["/repo"]),
        None,
        [todos("completed"), write("/repo/orders.py", "")],
    )

    def script(seen):
        if seen.schema:
            met = "/review.md:\n/repo/orders.py:5:" in seen.prompt
            found = [{"criterion": "", "evidence": "", "met": met}]
            check = {"criteria": found, "percentage": 0, "next_steps": [], "blockers": []}
            return Reply(json.dumps(check))
        return by_goal(Review=review, Find=find)(seen)

    def review(seen):
        writes = seen.step == 2
        return Reply(calls=[write("/review.md", seen.results[0].content)]) if writes else plan(seen)

    def find(seen):
        search = call("search_files", pattern=r"execute\(f")
        return Reply(seen.results[0].content) if seen.step else Reply(calls=[search])

    criteria = ["Each fault has a file and a line"]
    done = await desk.run(script, "Review it", agent="reviewer", success_criteria=criteria)
    assert done.result.status == "completed"
    assert "SELECT * FROM orders" in (await desk.get(done.id, "review.md")).text
    assert "read-only" in done.outputs[-1]
    assert not desk.model.objections


async def test_the_council_allows_denies_or_refers_each_refund(deploy):
    desk = Desk(await deploy(*SERVICES, agents=ROOT / "examples/guarded-tool/agents"))
    refunds = [("A-17", 40), ("B-52", 900), ("B-52", 90)]
    cashier = steps(*(call("refund", order=order, euros=euros) for order, euros in refunds))

    def script(seen):
        if not seen.persona:
            return cashier(seen)
        euros = int(re.search(r'"euros": (\d+)', str(seen.messages))[1])
        return vote("approve" if euros <= (50 if seen.persona == "CASPER" else 100) else "reject")

    case_id = await desk.start(script, "Settle A-17 and B-52", agent="cashier")
    asked = await desk.until(case_id, "approval_request")
    made = sys.modules["till"].REFUNDS
    assert (asked.input["euros"], list(made.values())) == (90, refunds[:1])
    await desk.client.approve(asked.approval_id, True)
    done = await desk.finish(case_id)
    assert list(made.values()) == [refunds[0], refunds[2]]
    assert [event.denied for event in done.of("tool_result")] == [False, True, False]


async def test_the_manuals_own_middleware_uses_all_five_hooks(deploy, tmp_path):
    for name, code in re.findall(r"```\w+\n# agents/(\S+)\n(.*?)```", MANUAL, re.S):
        (tmp_path / name).write_text(code)
    desk = Desk(await deploy(*SERVICES, agents=tmp_path))
    card = "4111111111111111"
    script = steps(
        Reply(reasoning="A private thought", calls=[read("/customer")]),
        call("calls_left"),
        [read("/customer"), read("/customer")],
        Reply("It is on file."),
        Reply("It is on file.\nSources: /customer"),
    )
    case_id = await desk.start(script, f"Is {card} on file?", agent="support", paused=True)
    await desk.put(case_id, "customer", f"Card {card}")
    await desk.steer(case_id, "resume")
    done = await desk.finish(case_id)
    assert done.outputs == [
        "1\tCard [card]",
        "1",
        "1\tCard [card]",
        "No calls are left. Answer now.",
    ]
    assert done.result.response.endswith("Sources: /customer")
    assert not done.of("reasoning")
    assert not any(card in str(seen.body) for seen in desk.model.calls)
    assert "'Sources:'" in desk.model.calls[0].system
    assert not desk.model.objections


@pytest.mark.parametrize("block", re.findall(r"```yaml\n(middleware:.*?)```", MANUAL, re.S))
def test_the_manuals_lists_load(tmp_path, block):
    (tmp_path / "worker.yaml").write_text(block)
    [shown], [built_in] = (load_agents(folder, ["worker"]) for folder in (tmp_path, None))
    if "mounts" in block:
        assert shown.middleware[0].mounts["/reports"].folder == tmp_path / "../reports"
    else:
        assert shown.middleware == built_in.middleware
