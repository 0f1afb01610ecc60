"""Whether each input leaves exactly one of each record while services are killed with SIGKILL.

    python -m benchmarks.inbox_kills [--kills 12] [--seed 1]

Feature requests come in for as long as the killing lasts. Each is confirmed twice at once, and so
is the approval of its PRD. One model call in ten fails for good, so that work comes back and is
confirmed again.
"""

import argparse
import asyncio
import random
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from magi._connection import Connection, MagiError
from testbed.company import company
from testbed.deployment import MODEL, SERVICES
from testbed.fleet import Member, fleet, run_in_folder, serve
from testbed.scripted_model import Reply, ScriptedModel, Seen
from testbed.servers import empty_nats

Json = dict[str, Any]

EACH = {"inputs": 1, "features": 1, "todos": 1, "projects": 1, "tasks": 3}
AT_ONCE = 4
PATIENCE_S = 600


class Owner:
    def __init__(self, api: Connection) -> None:
        self.api, self.put_in, self.came_back = api, 0, 0

    async def work(self, killing: asyncio.Task[Any]) -> None:
        while not killing.done():
            self.put_in += 1
            title = f"wish-{self.put_in}-x"
            said = {"content": f"Maybe a feature: {title}", "id": title}
            while (await self.send("intake/input", said))["status"] == "classifying":
                pass
            word = {"action": "correct", "intent": "product_feature"}
            await self.see_through(f"records/inputs/{title}", f"intake/{title}/confirm", word)
            for todo in await self.records("todos", q=title):
                paths = f"records/todos/{todo['id']}", f"todos/{todo['id']}/answer"
                await self.see_through(*paths, {"action": "approve"})

    async def see_through(self, record: str, answer: str, word: Json) -> None:
        while not (item := await self.send(record))["outcome"]:
            if item["status"] in ("awaiting_confirmation", "open"):
                self.came_back += not item["handed_as"] and bool(item["cause"])
                await asyncio.gather(self.send(answer, word), self.send(answer, word))
            await asyncio.sleep(0.2)

    async def records(self, kinds: str, **filters: str) -> list[Json]:
        page = await self.send(f"records/{kinds}", params=filters)
        rest = filters | {"cursor": page["next_cursor"]}
        return [*page["records"], *(await self.records(kinds, **rest) if rest["cursor"] else ())]

    async def send(self, path: str, word: Json | None = None, **options: Any) -> Json:
        while True:
            try:
                method = "POST" if word else "GET"
                return dict((await self.api.request(method, path, json=word, **options)).json())
            except MagiError as error:
                # An input is not found until a gatekeeper has seen it.
                if error.code not in ("unavailable", "not_found"):
                    raise
            await asyncio.sleep(0.5)


async def kill(members: dict[str, Member], times: int, chance: random.Random) -> Counter[str]:
    killed: Counter[str] = Counter()
    order = ["persona", "gatekeeper", "judge", "persona", "gateway", "recorder"]
    for turn in range(times):
        await asyncio.sleep(chance.uniform(1, 3))
        member = members[order[turn % len(order)]]
        await member.stop()
        await member.start()
        await member.ready()
        killed[member.name] += 1
    return killed


async def trial(kills: int, seed: int, folder: Path) -> bool:
    chance = random.Random(seed)

    def script(seen: Seen) -> Reply:
        return Reply(status=401) if chance.random() < 0.1 else replace(company(seen), seconds=0.1)

    async with asyncio.timeout(PATIENCE_S), empty_nats() as nats_url, ScriptedModel() as model:
        model.script = script
        env = model.env | {"MAGI_NATS_URL": nats_url, "MAGI_MODEL": MODEL, "MAGI_ACK_WAIT_S": "2"}
        async with (
            fleet({name: serve(name) for name in SERVICES}, folder, env) as members,
            Connection(members["gateway"].url, "dummy") as api,
        ):
            owner, killing = Owner(api), asyncio.create_task(kill(members, kills, chance))
            await asyncio.gather(killing, *(owner.work(killing) for _ in range(AT_ONCE)))
            found = {kinds: len(await owner.records(kinds)) for kinds in EACH}
            titles = {feature["title"] for feature in await owner.records("features")}
    print(f"Killed: {dict(killing.result())}")
    print(f"{owner.put_in} inputs, whose work came back {owner.came_back} times: {found}")
    expected = {kinds: count * owner.put_in for kinds, count in EACH.items()}
    return found == expected and len(titles) == owner.put_in


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=12)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    run_in_folder(partial(trial, options.kills, options.seed))
