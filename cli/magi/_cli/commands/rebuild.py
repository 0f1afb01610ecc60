"""`magi rebuild`"""

from magi._cli.options import DataDir, EnvFile, Url, settings_from


def rebuild(url: Url = None, data_dir: DataDir = None, env_file: EnvFile = None) -> None:
    """Make the database again from the log. Decisions go on meanwhile."""
    import asyncio

    from magi._cli.actions import cases

    count = asyncio.run(cases.rebuild(settings_from(env_file, url=url, data_dir=data_dir)))
    print(f"Rebuilt from the log: {count:,} {'case' if count == 1 else 'cases'}.")
