"""`magi rebuild`"""

from magi._cli.options import ServerFlags


def rebuild(flags: ServerFlags) -> None:
    """Make the database again from the log. Decisions go on meanwhile."""
    import asyncio

    from magi._cli.actions import cases

    count = asyncio.run(cases.rebuild(flags.settings))
    print(f"Rebuilt from the log: {count:,} {'case' if count == 1 else 'cases'}.")
