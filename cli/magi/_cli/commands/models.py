"""`magi models`"""

from magi._cli.options import AgentFlags, AsJson


def models(as_json: AsJson = False, *, flags: AgentFlags) -> None:
    """List the models that a request may choose. The operator adds to them with MAGI_MODELS."""
    from magi._cli.actions.catalogue import catalogue, table_of
    from magi._cli.session.signals import run_async
    from magi._cli.views.terminal import out, print_json

    allowed = run_async(catalogue(flags.settings))
    if as_json:
        print_json(allowed.model_dump_json())
    else:
        out.print(table_of(allowed))
