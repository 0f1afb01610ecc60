"""Two releases side by side on one bus."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from magi import Client, MagiError
from magi_gatekeeper.council_files import _CouncilFile, _SeatEntry
from magi_persona.config.agent import Agent
from magi_shared.contract import later_keys
from magi_shared.contract.request import Request
from testbed.deployment import MODEL
from testbed.fleet import fleet
from testbed.scripted_model import Reply, ScriptedModel
from testbed.servers import empty_nats
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

ORDER = ("recorder", "gateway", "judge", "gatekeeper", "persona")
"""As docs/operate/upgrading.md gives it."""
KEYS_OF_THE_RELEASE = """
import json
from magi_gatekeeper.council_files import _CouncilFile, _SeatEntry
from magi_persona.agent import Agent
from magi_shared.contract.request import Request
print(json.dumps([list(kind.model_fields) for kind in (Request, _CouncilFile, _SeatEntry, Agent)]))
"""


def serving(release, *services, suffix=""):
    return {name + suffix: [*release.magi, "serve", name] for name in services}


async def test_every_key_that_the_release_lacks_is_declared(released):
    known = json.loads(
        (await released.run_program(released.python, "-c", KEYS_OF_THE_RELEASE)).stdout
    )
    kinds = {"request": Request, "council": _CouncilFile, "seat": _SeatEntry, "agent": Agent}
    added = {
        f"{name}.{key}"
        for (name, kind), old in zip(kinds.items(), known, strict=True)
        for key in kind.model_fields.keys() - old
    }
    assert added == later_keys.ADDED


async def test_a_rolling_upgrade_in_the_stated_order_loses_no_case(released, today, tmp_path):
    async with ScriptedModel() as model, empty_nats() as nats, AsyncExitStack() as stack:
        env = model.env | {"MAGI_MODEL": MODEL, "MAGI_NATS_URL": nats, "MAGI_DRAIN_S": "1"}
        old = await stack.enter_async_context(fleet(serving(released, *ORDER), tmp_path, env))
        gateways = [old["gateway"].url]

        async def ask_each_gateway():
            for url in gateways * 3:
                async with Client(url) as client:
                    assert (await client.ask("Ship it?")).final.vote_count.approve == 3
                    assert (await client.ask("Work", mode="task")).status == "completed"

        for service in ORDER:
            commands = serving(today, service, suffix="-new")
            [new] = (await stack.enter_async_context(fleet(commands, tmp_path, env))).values()
            gateways += [new.url] * (service == "gateway")
            await ask_each_gateway()
            if service == "gateway":
                async with Client(new.url) as client:
                    early = await client.submit("Ship it?", background=True, deadline_s=300)
                gateways.remove(old["gateway"].url)
            await old[service].stop()
            await ask_each_gateway()

        async with Client(gateways[0]) as client:
            assert (await client.wait(early)).final.vote_count.approve == 3


@pytest.fixture
def pretend_later(monkeypatch):
    """No key of a council or an agent is new yet, so two that exist stand in."""
    monkeypatch.setattr(later_keys, "ADDED", {*later_keys.ADDED, "seat.veto", "agent.web_search"})


async def test_the_release_decides_and_approves_nothing_that_uses_a_later_key(
    released, deploy, pretend_later, tmp_path
):
    (tmp_path / "councils").mkdir()
    (tmp_path / "councils/strict.yaml").write_text("seats: [melchior, {agent: casper, veto: true}]")
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents/worker.yaml").write_text("web_search: true\npolicies: {write_file: human}")
    files = {"councils": tmp_path / "councils", "agents": tmp_path / "agents"}
    magi = await deploy("gatekeeper", "persona", "gateway", **files)
    env = {"MAGI_NATS_URL": magi.nats_url}

    async with (
        fleet(serving(released, "judge", "gateway"), tmp_path, env) as old,
        Client(old["gateway"].url, patience_s=0) as old_client,
    ):
        with pytest.raises(MagiError, match="There is no council 'strict'"):
            await old_client.ask("Ship it?", council="strict")
        later = [
            await magi.client.submit("Ship it?", council="strict"),
            await magi.client.submit("Ship it?", background=True),
        ]
        await eventually(lambda: len(magi.model.calls) == 5)
        assert (await magi.client.ask("A plain case?")).approved
        assert [(await magi.client.result(id)).status for id in later] == ["running"] * 2

        magi.model.script = lambda _: Reply(calls=[("write_file", {"path": "/a", "content": ""})])
        task = await old_client.submit("Work", mode="task")

        async def approvals():
            return (await magi.http.get("/api/v1/approvals")).json()["approvals"]

        [approval] = await eventually(approvals)
        with pytest.raises(MagiError):
            await old_client.approve(approval["id"], True)
        assert (await magi.client.result(task)).status == "waiting"

    await magi.start("judge")
    assert all(result.approved for result in await asyncio.gather(*map(magi.client.wait, later)))
