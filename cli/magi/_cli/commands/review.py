"""`magi review`"""

from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from magi._cli.exits import Exit
from magi._cli.options import AsJson, CouncilFlags
from magi._cli.review_options import ReviewFlags


def review(
    base: Annotated[
        str | None, Argument(help="What the change goes into. The default branch, if not given.")
    ] = None,
    format: Annotated[
        Literal["text", "json", "markdown", "sarif", "rdjson"] | None,
        Option(case_sensitive=False, help="text by default."),
    ] = None,
    as_json: AsJson = False,
    *,
    wanted: ReviewFlags,
    flags: CouncilFlags,
) -> Exit:
    """Review the commits since BASE, and report the faults that two seats agree on.

    Exits with 0 if approved, 1 if rejected, 2 for bad input, 3 if held, and 4 with no decision.
    """
    from magi._cli.actions.review import run_review
    from magi._cli.session.signals import run_async

    if as_json and format not in (None, "json"):
        raise BadParameter(f"give --json or --format {format}, and not both.")
    if not 0 < wanted.max_cost < float("inf"):
        raise BadParameter("--max-cost must be an amount above 0.")
    if wanted.staged and wanted.posts:
        raise BadParameter("what is only staged has no pull request to post to.")
    return run_async(run_review(flags, wanted, base, "json" if as_json else format or "text"))
