"""Whether every service that is running has the same archive."""

import asyncio
from collections import Counter
from contextlib import suppress

from nats.aio.client import Client
from nats.aio.msg import Msg

from magi_shared.bus import subjects
from magi_shared.bus.archive.objects import Objects
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.connected_services import connected_services
from magi_shared.contract.base import Frozen
from magi_shared.contract.request import is_id, new_id

_PATIENCE_S = 3


class _Answer(Frozen):
    service: str
    fault: str | None


async def answer_roll_calls(nats: Client, service: str, objects: Objects | None) -> None:
    async def answer(call: Msg) -> None:
        if is_id(probe := call.data.decode(errors="replace")) and call.reply.startswith("_INBOX."):
            said = _Answer(service=service, fault=await _fault_in_reading(objects, probe))
            await nats.publish(call.reply, said.model_dump_json().encode())

    await nats.subscribe(subjects.ARCHIVE_ROLL_CALL, cb=answer)


async def roll_call(nats: Client, objects: Objects) -> list[str]:
    """Have each service read an object that is new. Gives what is wrong, in sentences."""
    probe = new_id()
    await objects.put(_name(probe), b"first")
    try:
        if not await _honours_conditions(objects, _name(probe)):
            return [f"The storage at {objects.where} ignores conditional writes, which MAGI needs"]
        running = await connected_services(nats)
        answers = await _answers(nats, probe, running)
    finally:
        await objects.delete(_name(probe))
    silent = (running or Counter()) - Counter(answer.service for answer in answers)
    return sorted(
        {f"A {answer.service} {answer.fault}" for answer in answers if answer.fault}
        | {f"A {name} did not answer, and may be of a release with no archive" for name in silent}
    )


async def _honours_conditions(objects: Objects, name: str) -> bool:
    first = await objects.get(name)
    return (
        await objects.put(name, b"second", first)
        and not await objects.put(name, b"stale", first)
        and not await objects.put(name, b"again")
    )


async def _answers(nats: Client, probe: str, running: Counter[str] | None) -> list[_Answer]:
    answers: list[_Answer] = []
    inbox = await nats.subscribe(nats.new_inbox())
    await nats.publish(subjects.ARCHIVE_ROLL_CALL, probe.encode(), inbox.subject)
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_S):
            while running is None or running - Counter(answer.service for answer in answers):
                if said := (await inbox.next_msg(None)).data:
                    answers.append(_Answer.model_validate_json(said))
    await inbox.unsubscribe()
    return answers


async def _fault_in_reading(objects: Objects | None, probe: str) -> str | None:
    if not objects:
        return "has no MAGI_ARCHIVE_URL"
    try:
        if not await objects.get(_name(probe)):
            return f"has other storage, at {objects.where}"
    except ArchiveFault as fault:
        return f"cannot read it. {fault}"
    return None


def _name(probe: str) -> str:
    return f"probes/{probe}"
