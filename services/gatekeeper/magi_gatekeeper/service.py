"""The gatekeeper's wiring."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import structlog

from magi_gatekeeper.council_drafts import read_draft
from magi_gatekeeper.council_files import load_councils
from magi_gatekeeper.nats_requests import NatsRequests
from magi_gatekeeper.opening import Opening
from magi_gatekeeper.resuming import Resuming
from magi_gatekeeper.routing.classifier import Classifier
from magi_gatekeeper.routing.dispatching import Dispatching
from magi_gatekeeper.turns import Turns
from magi_shared.admission.admission import Admission
from magi_shared.bus import streams, subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.council_versions import definition_sha256
from magi_shared.contract.councils import Council
from magi_shared.service.host import RpcEndpoint, Service
from magi_shared.service.pacing import shared_pacers
from magi_shared.service.worker import Queue
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus
from magi_shared.stores.recorder_client import replying


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    councils = load_councils(settings.councils)
    await retry_forever(lambda: bus.councils.announce(councils))
    await retry_forever(lambda: _warn_of_unused_changes(bus, councils))
    admission, resuming = Admission(bus, settings), Resuming(bus)
    opening = Opening(bus, turns := Turns(bus))
    requests = NatsRequests(bus, admission)
    of_open_cases = [
        Queue("gatekeeper-claims", subjects.state("*", "claim"), opening.open),
        Queue("gatekeeper-turns", subjects.behind("*"), opening.open_in_turn, settings.max_queue),
        Queue("resuming-cues", subjects.cue("*", ">"), resuming.on_cue),
        Queue("resuming-waits", subjects.seat("*", "*", "*", "wait"), resuming.on_wait),
    ]
    pacers, share_pace = await shared_pacers(bus, settings)
    async with aclosing(Classifier(settings, pacers)) as classifier:
        routing = Dispatching(bus, admission, classifier, settings)
        unread = subjects.item("*", "input", "classifying")
        yield Service(
            queues=[
                # One at a time, so that a conversation's turns keep the order they were sent in.
                Queue(
                    "gatekeeper-asks",
                    subjects.ASK,
                    requests.ask,
                    slots=1,
                    stream=streams.ASK,
                    give_up=requests.give_up,
                ),
                *(queue.looked_at_twice() for queue in of_open_cases),
                Queue("routing-classify", unread, routing.classify, slots=16),
                # No deadline would end the wait of an item that was dropped.
                Queue("routing-items", subjects.ITEMS, routing.on_item, tries=None),
                Queue("routing-outcomes", subjects.state("*", "outcome"), routing.on_outcome),
            ],
            endpoints=[
                RpcEndpoint(subjects.DECIDE, requests.decide),
                RpcEndpoint(subjects.READ_COUNCIL, replying(read_draft)),
            ],
            background_tasks=[share_pace, turns.follow_connection],
            on_stopping=turns.stop,
        )


async def _warn_of_unused_changes(bus: Bus, files: list[Council]) -> None:
    in_force = (await bus.councils.in_force()).councils
    for file in files:
        if (held := in_force.get(file.name)) and held.file_sha256 != definition_sha256(file):
            structlog.get_logger().warning(
                "a council's file has changed, but a version sent over the API stays in force",
                council=file.name,
                version=held.number,
                to_use_the_file=f"magi councils rollback {file.name} 0",
            )
