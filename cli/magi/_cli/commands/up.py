"""`magi up`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from magi._cli.options import (
    Agents,
    AllowAnonymous,
    Councils,
    DataDir,
    EnvFile,
    Host,
    Model,
    settings_from,
)

if TYPE_CHECKING:
    from magi_shared.settings import Settings

_LOCK_WAIT_S = 15
"""Long enough for the server of a `magi up` that was killed to see that, and stop."""


def up(
    host: Host = None,
    port: Annotated[int | None, Option(help="8000 by default; 0 for any free port.")] = None,
    nats_port: Annotated[int | None, Option(help="4222 by default; 0 for any free port.")] = None,
    model: Model = None,
    agents: Agents = None,
    councils: Councils = None,
    data_dir: DataDir = None,
    demo: Annotated[
        bool, Option("--demo", help="Replay recorded cases, with no model and no data folder.")
    ] = False,
    allow_anonymous: AllowAnonymous = False,
    env_file: EnvFile = None,
) -> None:
    """Run every service and the console, on an embedded NATS server that keeps its data."""
    from magi._cli.session.signals import run_until_signalled
    from magi_shared.telemetry import configure_logs

    settings = settings_from(
        env_file,
        host=host,
        port=port,
        nats_port=nats_port,
        model=model,
        agents=agents,
        councils=councils,
        data_dir=data_dir,
        allow_anonymous=allow_anonymous,
    )
    configure_logs(settings.log_level)
    run_until_signalled(_demo(settings) if demo else _up(settings))


async def _up(settings: "Settings") -> None:
    from magi._cli.session.connect import COUNCIL
    from magi._cli.views.loading import show_loading
    from magi._cli.views.terminal import out, plain
    from magi._connection import Connection
    from magi._runtime import server_file
    from magi._runtime.stack import stack
    from magi_shared.contract.errors import Refusal

    if (other := await server_file.find(settings.data_dir)) and other.lasting:
        message = f"MAGI is already up at {other.url}. For a second, choose another --data-dir"
        raise Refusal("unavailable", message)
    async with stack(
        settings, [*COUNCIL, "recorder"], lasting=True, wait_s=_LOCK_WAIT_S
    ) as running:
        tiny = (
            "local, a tiny one for trying MAGI out. For real use, set ANTHROPIC_API_KEY or --model"
        )
        for line in (
            f"MAGI is up at {running.server.url}",
            f"  NATS   {running.server.nats_url or 'as in MAGI_NATS_URL'}",
            f"  Model  {settings.chosen_model() or tiny}",
            f"  Data   {settings.data_dir}",
        ):
            out.print(plain(line), soft_wrap=True)
        async with Connection(running.server.url, running.server.key) as api:
            await show_loading(api)
        await running.until_lost()
        raise Refusal("unavailable", f"NATS has stopped. See {settings.data_dir / 'nats.log'}")


async def _demo(settings: "Settings") -> None:
    from magi._cli.views.terminal import out, plain
    from magi._runtime.stack import demo_stack
    from magi_shared.contract.errors import Refusal

    async with demo_stack(settings) as running:
        for line in (
            f"MAGI's demo is up at {running.server.url}",
            "  NATS   private",
            "  Model  none: this is a replay of recorded cases, and takes no questions",
            "  Data   thrown away at the end",
        ):
            out.print(plain(line), soft_wrap=True)
        await running.until_lost()
        raise Refusal("unavailable", "NATS has stopped")
