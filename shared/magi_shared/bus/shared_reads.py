"""One read for all who ask at the same moment, as the seats of one case do."""

import asyncio

from magi_shared.bus.log import Entry, Log


class SharedReads:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._unsent: dict[str, asyncio.Future[Entry | None]] = {}

    async def last(self, subject: str) -> Entry | None:
        """Only a read that is not yet sent is shared, so none is older than the call for it."""
        if shared := self._unsent.get(subject):
            await asyncio.wait([shared])
            return await self._log.last(subject) if shared.cancelled() else shared.result()
        shared = self._unsent[subject] = asyncio.get_running_loop().create_future()
        try:
            try:
                await asyncio.sleep(0)
            finally:
                del self._unsent[subject]
            shared.set_result(entry := await self._log.last(subject))
            return entry
        finally:
            shared.cancel()  # If this one fails, the others read for themselves.
