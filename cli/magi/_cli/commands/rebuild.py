"""`magi rebuild`"""

from magi._cli.options import ServerFlags


def rebuild(flags: ServerFlags) -> None:
    """Make the database again from the log. Decisions go on meanwhile."""
    from magi._cli.actions import cases
    from magi._cli.session.signals import run_async

    count = run_async(cases.rebuild(flags.settings))
    print(f"Rebuilt from the log: {count:,} {'case' if count == 1 else 'cases'}.")
