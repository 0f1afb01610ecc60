"""A user's program, written against the first release."""

import asyncio

import magi


async def main():
    async with magi.Client() as client:
        events = [event async for event in client.stream("Ship it?", rule="unanimous")]
        assert events[-1].result.approved
        split = await client.ask("Ship it? [CASPER:reject]", on_split="human")
        assert not (await client.rule(split.case_id, "reject", "Not today")).approved
        attached = await client.attach("notes.txt", b"All tests pass")
        assert (await client.ask("Merge?", attachments=[attached])).melchior.verdict == "approve"


asyncio.run(main())
print(magi.BlockingClient().ask("Ship it?").final.verdict)
