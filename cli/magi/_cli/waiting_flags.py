"""The flags with which `magi inbox` and `magi approvals` narrow the waiting list."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option


@dataclass(kw_only=True)
class WaitingFlags:
    kind: Annotated[
        list[str] | None,
        Option(help="approval, question, split, calibration, route, todo or audit. Repeatable."),
    ] = None
    search: Annotated[str | None, Option("--search", "-q", help="Words that must occur.")] = None
    mine: Annotated[bool, Option("--mine", help="Only what you may decide.")] = False
    case: Annotated[str | None, Option(help="Only this case's.")] = None
    owner: Annotated[str | None, Option(help="Only this owner's.")] = None
    agent: Annotated[str | None, Option(help="Only what this agent asks.")] = None
    council: Annotated[str | None, Option(help="Only this council's.")] = None
    metadata: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="As the request gave it. Repeatable.")
    ] = None
    limit: Annotated[
        int | None, Option(min=1, help="How many at most: 10 by default, or all with --json.")
    ] = None
    cursor: Annotated[str | None, Option(help="Go on from where an earlier page ended.")] = None

    def filters(self) -> dict[str, Any]:
        """Those that were given, by the API's names."""
        names = {"search": "q", "case": "case_id"}
        given = asdict(self) | {"kind": [each.strip().lower() for each in self.kind or ()]}
        return {names.get(flag, flag): value for flag, value in given.items() if value}

    def words(self) -> list[str]:
        """As they are typed, but for the cursor."""
        words = ["--mine"] * self.mine
        for flag, given in asdict(self).items():
            if given and flag not in ("mine", "cursor"):
                words += (f"--{flag}={v}" for v in (given if isinstance(given, list) else [given]))
        return words
