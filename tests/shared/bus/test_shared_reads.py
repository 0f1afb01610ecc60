import asyncio

from magi_shared.bus.shared_reads import SharedReads


class SlowLog:
    def __init__(self, *, failures=0):
        self.reads, self.failures = 0, failures
        self.asked, self.may_answer = asyncio.Event(), asyncio.Event()

    async def last(self, _):
        self.reads += 1
        number = self.reads
        self.asked.set()
        await self.may_answer.wait()
        if number <= self.failures:
            raise TimeoutError
        return number


async def test_those_who_ask_together_share_a_read_and_a_latecomer_has_its_own():
    reads = SharedReads(log := SlowLog())
    together = asyncio.gather(*(reads.last("a") for _ in range(3)))
    await log.asked.wait()
    late = asyncio.create_task(reads.last("a"))
    log.may_answer.set()
    assert (await together, await late) == ([1, 1, 1], 2)


async def test_a_read_that_fails_or_is_cancelled_fails_nobody_else():
    reads = SharedReads(log := SlowLog(failures=1))
    log.may_answer.set()
    first, second = await asyncio.gather(reads.last("a"), reads.last("a"), return_exceptions=True)
    assert (type(first), second) == (TimeoutError, 2)

    leader, follower = (asyncio.create_task(reads.last("a")) for _ in range(2))
    await asyncio.sleep(0)
    leader.cancel()
    assert await follower == 3
