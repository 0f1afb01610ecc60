from magi._runtime.nats_server import nats_server
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from tests.waiting import eventually


async def test_a_connection_with_unsent_bytes_closes_quietly_while_nats_is_down():
    async with (
        nats_server(None, port=None, fsync=False) as server,
        connect(Settings(nats_url=server.url), "test") as bus,
    ):
        server.process.stdin.close()
        await server.process.wait()
        await eventually(lambda: bus.nats.is_reconnecting)
        await bus.nats.publish("anywhere", b"unsent")
    assert bus.nats.is_closed
