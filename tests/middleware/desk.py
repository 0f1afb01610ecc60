"""Running a scripted task, and looking at what it did."""

from contextlib import aclosing
from dataclasses import dataclass

from magi import Result
from testbed.scripted_model import Reply


def call(name, /, **arguments):
    return name, arguments


def write(path, content, **more):
    return call("write_file", path=path, content=content, **more)


def read(path, **more):
    return call("read_file", path=path, **more)


def todos(*statuses):
    items = [{"content": f"Part {n}", "status": status} for n, status in enumerate(statuses, 1)]
    return call("write_todos", todos=items)


def steps(*turns):
    """A script. A turn is a call, a list of calls or a reply, and then the model says "Done"."""

    def script(seen):
        turn = turns[seen.step] if seen.step < len(turns) else Reply("Done")
        if isinstance(turn, Reply):
            return turn
        return Reply(calls=turn if isinstance(turn, list) else [turn])

    return script


def by_goal(**scripts):
    """Each thread's script, by the first word of its first message."""
    return lambda seen: scripts[seen.messages[0][1].split()[0]](seen)


@dataclass
class Done:
    result: Result
    events: list

    @property
    def id(self):
        return self.result.case_id

    def of(self, type):
        return [event for event in self.events if event.type == type]

    def data(self, type):
        return [event.data for event in self.of(type)]

    @property
    def outputs(self):
        """In the order of the calls."""
        results = {event.tool_use_id: event.output for event in self.of("tool_result")}
        return [results[event.tool_use_id] for event in self.of("tool_use")]


class Desk:
    def __init__(self, magi):
        self.magi, self.client, self.http, self.model = magi, magi.client, magi.http, magi.model

    async def start(self, script, question="Work", **fields):
        self.model.script = script
        return await self.client.submit(question, **{"mode": "task"} | fields)

    async def finish(self, case_id):
        events = [event async for event in self.client.events(case_id)]
        return Done(events[-1].result, events)

    async def run(self, script, question="Work", **fields):
        return await self.finish(await self.start(script, question, **fields))

    async def until(self, case_id, type, after=0):
        async with aclosing(self.client.events(case_id, after)) as events:
            async for event in events:
                if event.type == type:
                    return event
        raise AssertionError(f"It closed with no {type}: {event.data}")

    async def steer(self, case_id, action, **body):
        answer = await self.http.post(f"/api/v1/cases/{case_id}/{action}", json=body or None)
        answer.raise_for_status()

    async def put(self, case_id, path, data):
        return await self.http.put(f"/api/v1/cases/{case_id}/files/{path}", content=data)

    async def get(self, case_id, path, **params):
        return await self.http.get(f"/api/v1/cases/{case_id}/files/{path}", params=params)

    async def files(self, case_id):
        return (await self.http.get(f"/api/v1/cases/{case_id}/files")).json()["files"]
