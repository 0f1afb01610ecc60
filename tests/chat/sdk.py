"""The real npm client, in a Node process that outlives the tests."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

from tests.programs import missing

ROOT = Path(__file__).parents[2]
CLIENT, EXAMPLE = ROOT / "tests/chat/client", ROOT / "examples/chat"


def node_for(folder):
    node = shutil.which("node") or missing("Node 20 or later (apt install nodejs npm)")
    if not (folder / "node_modules").is_dir():
        missing(f"its npm packages (cd {folder.relative_to(ROOT)} && npm install)")
    return node


class Sdk:
    def __init__(self, process):
        self._process, self._refs = process, count()

    async def command(self, **fields):
        ref = next(self._refs)
        self._process.stdin.write(json.dumps(fields | {"ref": ref}).encode() + b"\n")
        async with asyncio.timeout(40):
            # An earlier test that failed may have left an answer behind.
            while (answer := json.loads(await self._process.stdout.readline()))["ref"] != ref:
                pass
        assert "fault" not in answer, answer["fault"]
        return answer


@asynccontextmanager
async def sdk_of(version):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        node_for(CLIENT), CLIENT / "driver.js", version, stdin=pipe, stdout=pipe, limit=64 << 20
    )
    try:
        yield Sdk(process)
    finally:
        process.stdin.close()
        await process.communicate()


class Chat(SimpleNamespace):
    """Each call returns once the client has settled, with its state as this one's attributes."""

    def __init__(self, sdk, id=None):
        super().__init__(sdk=sdk, name=uuid4().hex, id=id or uuid4().hex)

    async def call(self, call, argument=None, until=None):
        state = await self.sdk.command(chat=self.name, call=call, argument=argument, until=until)
        vars(self).update({"error": None, "invalid": None} | state)

    async def say(self, text, until=None, **fields):
        await self.call("sendMessage", {"text": text, **fields}, until)

    async def answer_all(self, approved, **fields):
        asked = [part for part in self.parts("tool-") if part["state"] == "approval-requested"]
        assert asked
        for part in asked:
            answer = {"id": part["approval"]["id"], "approved": approved, **fields}
            await self.call("addToolApprovalResponse", answer)

    def parts(self, kind):
        return [part for part in self.messages[-1]["parts"] if part["type"].startswith(kind)]

    def data(self, name):
        return [part["data"] for part in self.parts(f"data-{name}")]

    @property
    def case_id(self):
        return self.messages[-1]["metadata"]["magi"]["case_id"]

    @property
    def states(self):
        return [part["state"] for part in self.parts("tool-")]

    @property
    def said(self):
        """The last words of each speaker."""
        return {p["providerMetadata"]["magi"]["persona"]: p["text"] for p in self.parts("text")}

    def assert_at_ease(self):
        assert (self.status, self.error, self.invalid) == ("ready", None, None)
