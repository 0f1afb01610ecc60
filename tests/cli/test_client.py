import asyncio

import pytest

import magi as package
from magi import BlockingClient, Client, MagiError, Result
from magi_shared.service.web import listen, url_of
from testbed.scripted_model import vote


async def test_the_client_resumes_by_itself_across_a_restart(deploy):
    magi = await deploy()
    gate, seen = asyncio.Event(), []
    magi.model.script = lambda _: vote(gate=gate)
    async for event in magi.client.stream("Ship it?", case_id="resumed"):
        seen.append(event.seq)
        if event.type == "thinking" and not gate.is_set():
            await magi.stop("gateway")
            gate.set()
            restart = asyncio.create_task(magi.start("gateway"))
    await restart
    assert seen == [event.seq async for event in magi.client.events("resumed")]


async def test_the_blocking_client_asks_streams_and_may_stop_early(magi):
    def use(client):
        events = list(client.stream("Ship it?"))
        first = next(iter(client.events(events[0].case_id)))
        return client.ask("Ship it?"), events[-1].result, first

    result, streamed, first = await asyncio.to_thread(use, BlockingClient(magi.url))
    assert (result.approved, streamed.approved, first.type) == (True, True, "case_opened")


def test_both_clients_offer_the_same_methods():
    def methods(kind):
        return {name for name in vars(kind) if not name.startswith("_")}

    assert methods(BlockingClient) == methods(Client) - {"aclose"}
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__


async def test_a_refusal_is_an_error_with_a_code(magi):
    with pytest.raises(MagiError, match="'rul'") as refused:
        await magi.client.ask("Ship it?", rul="unanimous")
    assert refused.value.code == "invalid_request"
    with pytest.raises(MagiError, match="not a case id"):
        await magi.client.result("../keys")


async def test_an_address_that_never_answered_fails_at_once():
    with listen("127.0.0.1", 0) as closed:
        url = url_of(closed)
    async with Client(url.replace("//", "//user:secret@"), patience_s=3600) as client:
        with pytest.raises(MagiError, match="unavailable") as error:
            await client.ask("Ship it?")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("change", [{"status": "paused"}, {"final": None}, {"verdict": "deferred"}])
async def test_what_a_later_server_may_say_is_read_and_is_not_an_approval(magi, change):
    result = (await magi.client.ask("Ship it?")).model_dump()
    result["final"] |= change
    assert not Result.model_validate(result | change | {"new_field": 1}).approved
