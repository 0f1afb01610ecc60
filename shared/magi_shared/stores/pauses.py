"""Which agents have been told to take no work."""

import asyncio

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.queries import Pause
from magi_shared.stores.agent_registry import AgentRegistry

_REFRESH_S = 1


class Pauses:
    def __init__(self, log: Log, registry: AgentRegistry) -> None:
        self.agents: set[str] = set()
        """As of the last refresh."""
        self._log, self._registry = log, registry
        self._read_to = 0

    async def switch(self, name: str, paused: bool, by: str) -> Pause:
        """Saying again what holds already changes nothing."""
        known = [card.name for card in await self._registry.cards()]
        if (agent := name.strip().upper()) not in known:
            message = f"There is no agent {quote(name)}. There are: {', '.join(known).lower()}"
            raise Refusal("not_found", message)
        pause, subject = Pause(agent=agent, paused=paused, by=by), subjects.pause(agent)
        while True:
            last = await self._log.last(subject)
            if last and (held := Pause.model_validate_json(last.data)).paused == paused:
                return held
            data = pause.model_dump_json().encode()
            if not (last or paused) or await self._log.append(
                subject, data, after=last.seq if last else 0
            ):
                return pause

    async def refresh(self) -> set[str]:
        async for entry in self._log.read(subjects.pause("*"), self._read_to):
            if entry.seq > self._read_to:
                self._read_to, pause = entry.seq, Pause.model_validate_json(entry.data)
                (self.agents.add if pause.paused else self.agents.discard)(pause.agent)
        return self.agents

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_REFRESH_S)
            await self.refresh()
