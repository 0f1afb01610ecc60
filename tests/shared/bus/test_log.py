import json
from dataclasses import replace

import pytest

from magi_shared.bus import streams, subjects
from magi_shared.contract.errors import Refusal
from magi_shared.stores import case_transfer


async def test_of_two_appends_on_one_chain_only_the_first_is_stored(magi):
    log, chain = magi.bus.log, "magi.conversation.chain.*"
    first = await log.append("magi.conversation.chain.a", b"1", chain=chain)
    assert await log.append("magi.conversation.chain.b", b"2", chain=chain) is None
    assert await log.append("magi.conversation.chain.b", b"3", after=first, chain=chain) > first
    assert [entry.data async for entry in log.read(chain)] == [b"1", b"3"]


async def test_reading_crosses_batches_and_holes(magi):
    log = magi.bus.log
    for number in range(9):
        await log.append(f"magi.conversation.big.{number}", bytes([number]) * 600_000)
    until = await log.head()
    for number in (3, 8):
        await log.purge(f"magi.conversation.big.{number}")
    read = [entry.data[0] async for entry in log.read("magi.conversation.big.*", until=until)]
    assert read == [0, 1, 2, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("stored", "skipped"), [(0, 0), (9, 0), (9, 4), (9, 9), (620, 0), (620, 7)]
)
async def test_reading_never_makes_the_server_search_past_the_last_match(magi, stored, skipped):
    log, nats, pattern = magi.bus.log, magi.bus.nats, f"magi.conversation.{stored}-{skipped}.*"
    seqs = [await log.add(pattern.replace("*", str(n % 5)), b"") for n in range(stored)]
    for _ in range(3):
        head = await log.add("magi.conversation.later.a", b"")
    heard = await nats.subscribe("$JS.API.>")

    read = [entry.seq async for entry in log.read(pattern, [0, *seqs][skipped], head)]

    assert read == seqs[skipped:]
    await nats.flush()
    rpc = [(await heard.next_msg()).data for _ in range(heard.pending_msgs)]
    searches = [json.loads(r) for r in rpc if b"next_by" in r and pattern.encode() in r]
    assert searches or not read
    for search in searches:
        assert search.get("batch", 1) <= sum(seq >= search["seq"] for seq in seqs)


async def test_a_store_from_a_later_release_is_refused(deploy):
    js = (await deploy("judge")).bus.js
    config = (await js.stream_info(streams.CASES)).config
    await js.update_stream(
        replace(config, metadata={"magi.format": str(streams.ARCHIVING_FORMAT + 1)})
    )
    with pytest.raises(Refusal, match="Upgrade MAGI"):
        await streams.provision(js, 1)


async def test_a_packed_case_joins_another_log_once_and_is_not_run_again(magi, deploy):
    result = await magi.client.ask("Ship it?")
    packed = await case_transfer.pack(magi.bus, result.case_id)
    other = await deploy()
    for _ in range(2):
        await case_transfer.unpack(other.bus, packed)

    assert await other.client.wait(result.case_id) == result
    events = [entry.data async for entry in other.bus.log.read(subjects.case(result.case_id))]
    assert events == packed.splitlines()[1:]
    assert not other.model.calls
