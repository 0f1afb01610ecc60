"""`magi models`"""

from magi._cli.options import Agents, AsJson, DataDir, EnvFile, Model, Url, settings_from


def models(
    as_json: AsJson = False,
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """List the models that a request may choose. The operator adds to them with MAGI_MODELS."""
    import asyncio

    from magi._cli.actions.catalogue import catalogue, table_of
    from magi._cli.views.terminal import out, print_json

    settings = settings_from(env_file, url=url, model=model, agents=agents, data_dir=data_dir)
    allowed = asyncio.run(catalogue(settings))
    if as_json:
        print_json(allowed.model_dump_json())
    else:
        out.print(table_of(allowed))
