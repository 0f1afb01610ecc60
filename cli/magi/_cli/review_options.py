"""The flags of `magi review`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option


@dataclass(kw_only=True)
class ReviewFlags:
    repo: Annotated[
        Path, Option(metavar="DIR", exists=True, file_okay=False, help="The repository.")
    ] = Path()
    staged: Annotated[bool, Option("--staged", help="Review what is about to be committed.")] = (
        False
    )
    description: Annotated[
        str | None, Option(metavar="FILE", help="What the change is for, or - to read it.")
    ] = None
    exclude: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Files to leave out. Repeatable.")
    ] = None
    max_cost: Annotated[float, Option(metavar="USD", help="The most that it may spend.")] = 10
    previous: Annotated[
        str | None, Option(metavar="CASE", help="An earlier review. Only what is new is read.")
    ] = None
    dismiss: Annotated[
        list[str] | None, Option(metavar="ID", help="A finding that is no fault. Repeatable.")
    ] = None
    fail_on: Annotated[
        Literal["low", "medium", "high"],
        Option(case_sensitive=False, help="The least severity that rejects the change."),
    ] = "high"
    post: Annotated[bool, Option("--post", help="Comment on the pull request of this CI job.")] = (
        False
    )
    pull_request: Annotated[str | None, Option(metavar="URL", help="Comment on this one.")] = None
    council: Annotated[str, Option(help="One whose file has `findings: true`.")] = "review"
    tools: Annotated[bool, Option(help="Let the seats read and search the repository.")] = True
    part_size: Annotated[
        int | None, Option(help="Characters read in one call: 48000, or 12000 on a local model.")
    ] = None
    deadline: Annotated[float | None, Option(help="Seconds for each round. 600 by default.")] = None

    @property
    def posts(self) -> bool:
        return self.post or bool(self.pull_request)
