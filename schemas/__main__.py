"""`python -m schemas`"""

import typer

from schemas.compatibility import breaking_changes
from schemas.documents import documents
from schemas.folders import PUBLISHED, RELEASED, read, write


def main(release: bool = False) -> None:
    """Write docs/schemas/. With --release, also make it the baseline, unless it breaks that."""
    current = documents()
    write(PUBLISHED, current)
    if broken := breaking_changes(read(RELEASED), current):
        raise SystemExit("\n  ".join(["These would break clients of the last release:", *broken]))
    if release:
        write(RELEASED, current)


typer.run(main)
