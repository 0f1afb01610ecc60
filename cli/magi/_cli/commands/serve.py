"""`magi serve`"""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option

from magi._cli.options import Agents, AllowAnonymous, Councils, EnvFile, Host, Model, settings_from

if TYPE_CHECKING:
    from magi_shared.settings import Settings


def serve(
    service: Annotated[
        Literal["gatekeeper", "persona", "judge", "gateway", "recorder"], Argument()
    ],
    agent: Annotated[
        list[str] | None,
        Option(help="An agent to run, or `others` for all but the three personas. All by default."),
    ] = None,
    host: Host = None,
    port: Annotated[
        int | None, Option(help="8000 for the gateway. The others' probes take any free port.")
    ] = None,
    model: Model = None,
    agents: Agents = None,
    councils: Councils = None,
    allow_anonymous: AllowAnonymous = False,
    env_file: EnvFile = None,
) -> None:
    """Run one service, on the NATS server at MAGI_NATS_URL."""
    from magi._cli.session.signals import run_until_signalled
    from magi_shared.telemetry import configure_logs

    if agent and service != "persona":
        raise BadParameter("--agent is for the persona service.")
    if councils and service != "gatekeeper":
        raise BadParameter("--councils is for the gatekeeper, which tells the other services.")
    settings = settings_from(
        env_file,
        host=host,
        model=model,
        agents=agents,
        councils=councils,
        allow_anonymous=allow_anonymous,
        **{"port" if service == "gateway" else "probe_port": port},
    )
    configure_logs(settings.log_level)
    run_until_signalled(_serve(service, agent or [], settings))


async def _serve(name: str, agents: list[str], settings: "Settings") -> None:
    import asyncio

    import structlog

    from magi._runtime import services
    from magi_shared.service.web import listen, serving, url_of, with_probes

    with listen(settings.host, settings.port if name == "gateway" else settings.probe_port) as door:
        if name == "persona":
            services.require_model(settings, "in `magi serve`", agents)
            host = services.persona(settings, agents)
        elif name == "gateway":
            host = services.gateway(settings, door)
        else:
            host = services.host(name, settings)
        structlog.contextvars.bind_contextvars(service=name)
        structlog.get_logger().info("listening", url=url_of(door))
        # Probes answer first, so that a service waiting for NATS is alive and not ready.
        async with serving(with_probes([host]), door), services.together([host]):
            await asyncio.Event().wait()
