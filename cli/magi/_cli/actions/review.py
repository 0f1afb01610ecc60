"""What `magi review` does: read the change, have it reviewed, and tell the result."""

import asyncio
from contextlib import nullcontext
from typing import Any

from magi._cli.actions.review_history import label_dismissals, previous_review
from magi._cli.actions.review_posting import PullRequest, posting
from magi._cli.exits import Exit
from magi._cli.inputs import read_bytes
from magi._cli.options import CouncilFlags
from magi._cli.review_options import ReviewFlags
from magi._cli.session.local_services import connect_for
from magi._cli.session.review_run import submit_and_serve
from magi._cli.views.output import exit_for
from magi._cli.views.review_view import ReviewFormat, show_review
from magi._cli.views.terminal import tell
from magi._review import span
from magi._review.earlier import Earlier
from magi._review.git import Repository
from magi._review.lookups import Lookups
from magi._review.reading import read_change
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import MAX_REQUEST_BYTES, Request, to_request
from magi_shared.contract.result import Result
from magi_shared.decoding import decode
from magi_shared.redaction import mask


async def run_review(
    flags: CouncilFlags, wanted: ReviewFlags, base: str | None, format: ReviewFormat
) -> Exit:
    async with posting(wanted.pull_request) if wanted.posts else nullcontext() as pull:
        result = await _review(flags, wanted, base, pull, shown=format == "text")
        show_review(result, format)
        if result.final and result.final.review:
            known = {finding.id for finding in result.final.review.dismissed}
            for id in sorted(_dismissals(wanted, None).keys() - known):
                tell(f"No finding has the id {id}, so none was dismissed.", "yellow")
        if pull:
            await pull.post(result)
    return exit_for(result)


async def _review(
    flags: CouncilFlags,
    wanted: ReviewFlags,
    base: str | None,
    pull: PullRequest | None,
    shown: bool,
) -> Result:
    settings, request, repository = flags.settings, _request(wanted), Repository(wanted.repo)
    if wanted.staged:
        compared = span.staged(repository, base)
    elif pull:
        compared = span.committed(repository, base or pull.base, pull.head)
    else:
        compared = span.committed(repository, base)
    description = pull.description if pull else ""
    if wanted.description:
        written = read_bytes(wanted.description, MAX_REQUEST_BYTES)
        description = decode(written, errors="replace").replace("\r\n", "\n")
    earlier = Earlier(_dismissals(wanted, pull))
    async with connect_for(settings, request, own_files=flags.own_files) as gateway:
        if case_id := wanted.previous or (pull.previous if pull else None):
            try:
                final = await previous_review(gateway, case_id)
            except Refusal as refusal:
                if wanted.previous:
                    raise
                tell(f"{refusal}. The whole change is reviewed.")
            else:
                assert final.review
                earlier.go_on_from(repository, case_id, final.findings, final.review)
                await label_dismissals(gateway, case_id, final, earlier.dismissals)
        change = await asyncio.to_thread(
            read_change, repository, compared, earlier, description, wanted.exclude or ()
        )
        attachment = await gateway.client.attach("change.json", change.model_dump_json().encode())
        said = _subject(change.description, *reversed(change.messages))
        request = request.model_copy(update={"attachments": [attachment], "question": said})
        lookups = Lookups(repository, compared.head)
        return await submit_and_serve(gateway, settings, request, lookups, shown=shown)


def _request(wanted: ReviewFlags) -> Request:
    """Its question and its attachment are stand-ins until the change has been read."""

    def given(**fields: object) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value is not None}

    options = given(fail_on=wanted.fail_on, tools=wanted.tools, part_size=wanted.part_size)
    limits = given(budget_usd=wanted.max_cost, deadline_s=wanted.deadline)
    asked = given(question="?", attachments=["change"], council=wanted.council, review=options)
    return to_request(asked | limits)


def _subject(*texts: str) -> str:
    """What the case is called in the history."""
    first = next((text.strip().partition("\n")[0] for text in texts if text.strip()), "a change")
    return f"Review: {first[:200]}"


def _dismissals(wanted: ReviewFlags, pull: PullRequest | None) -> dict[str, str]:
    notes = {id.strip().lower(): "Dismissed with --dismiss." for id in wanted.dismiss or ()}
    for id, by, reason in pull.dismissed if pull else ():
        notes[id] = mask(f"Dismissed by {by}: {reason}" if reason else f"Dismissed by {by}.")[:500]
    return notes
