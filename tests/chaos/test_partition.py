"""A partition must be real, and must say so if it is not."""

from signal import SIGCONT

import pytest

from testbed.child import until
from testbed.cluster import nats_cluster
from testbed.partition import Leak, partition

pytestmark = pytest.mark.slow


async def test_a_leader_that_is_cut_off_is_replaced_and_a_cut_that_leaks_is_found(tmp_path):
    async with nats_cluster(tmp_path, relayed=True) as cluster:
        async with cluster.client() as nats:
            await nats.jetstream(timeout=30).add_stream(name="S", num_replicas=3)
        old = await cluster.leader("S")
        async with cluster.client(old) as caller:
            assert [server.geturl() for server in caller.servers] == [old.url]
        cut = [link for link in cluster.links if old.name in link]

        async def is_replaced():
            return await cluster.leader("S") is not old

        async with partition(cluster, cut, silent=False):
            await until("a new leader", is_replaced)
        with pytest.raises(Leak):
            async with partition(cluster, cut[:1], silent=True):
                cluster.links[cut[0]].send(SIGCONT)
