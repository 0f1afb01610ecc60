import asyncio
from contextlib import closing
from urllib.parse import urlsplit

import nats

from magi_shared.bus.faults import until_heard
from testbed.servers import empty_nats


async def test_a_subscription_is_heard_of_before_the_last_ping():
    sent = []

    async def copy(reader, writer, seen):
        with closing(writer):
            while line := await reader.readline():
                seen.append(line.split()[0])
                writer.write(line)

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        await asyncio.gather(copy(from_client, to_server, sent), copy(from_server, to_client, []))
        over.set()

    over = asyncio.Event()
    async with empty_nats() as url, await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        async with await nats.connect(
            f"nats://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        ) as client:
            await client.subscribe("magi.query.cases")
            await until_heard(client)
            assert sent[-2:] == [b"SUB", b"PING"]
        await over.wait()
