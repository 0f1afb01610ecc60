"""The labels that people have given, from a gateway."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from magi._cli.session.connect import connect
from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.trust import Label, Labels
from magi_shared.evaluation.trials import Trial
from magi_shared.settings import Settings

_AT_ONCE = 20


async def labels_of(settings: Settings, council: str) -> list[Label]:
    """In the order in which their cases were asked."""
    found: dict[str, Label] = {}
    after: int | None = 0
    async with connect(settings) as gateway:
        while after is not None:
            wanted = {"council": council, "after": after}
            answer = await gateway.api.request("GET", "labels", params=wanted)
            page = Labels.model_validate_json(answer.content)
            found |= {label.case_id: label for label in page.labels}
            after = page.next_after
    return sorted(found.values(), key=lambda label: label.asked)


async def material_of(settings: Settings, labels: Sequence[Label]) -> list[dict[str, Any]]:
    """What each case put before its council."""
    async with connect(settings) as gateway:
        room = asyncio.Semaphore(_AT_ONCE)

        async def asked(case_id: str) -> dict[str, Any]:
            async with room, aclosing(gateway.client.events(case_id)) as events:
                request = (await anext(events)).model_dump()["request"]
            parts = "question", "context", "attachments", "conversation_history"
            return {part: request[part] for part in parts if request.get(part)}

        return await asyncio.gather(*(asked(label.case_id) for label in labels))


def is_of_ballot(label: Label, terms: BallotTerms) -> bool:
    sat = label.final.council or BallotTerms()
    return (sat.option_names, sat.rubric) == (terms.option_names, terms.rubric)


def unruled(label: Label) -> Trial:
    return Trial(label.case_id, label.request_sha256, label.answer)


def trial_of(label: Label) -> Trial:
    return replace(unruled(label).ruled(label.final), usd=label.cost_usd)
