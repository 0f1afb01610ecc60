"""`magi councils`"""

from magi._cli.options import AsJson, Councils, DataDir, EnvFile, Url, settings_from


def councils(
    as_json: AsJson = False,
    url: Url = None,
    councils: Councils = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """List the councils that --council may name, with their seats and rules."""
    import asyncio

    from pydantic_core import to_json

    from magi._cli.actions.catalogue import councils_of, described
    from magi._cli.views.terminal import out, print_json

    settings = settings_from(env_file, url=url, councils=councils, data_dir=data_dir)
    found = asyncio.run(councils_of(settings, own_files=councils is not None))
    if as_json:
        print_json(to_json({"councils": found}).decode())
    else:
        out.print(*map(described, found), sep="\n\n")
