"""The gateway's wiring."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from magi_gateway.app import application
from magi_gateway.application.case_service import CaseService
from magi_gateway.application.slack_clicks import members
from magi_gateway.auth.caller import BOOTSTRAP
from magi_gateway.demo.playlist import Playlist
from magi_gateway.demo.replaying import DemoService
from magi_gateway.demo.seeding import seed
from magi_gateway.jobs.job_service import JobService
from magi_gateway.jobs.retention import keep_swept
from magi_gateway.jobs.worker import JobWorker
from magi_shared.bus.disk import Disk
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.errors import Refusal
from magi_shared.contract.keys import KeyRequest
from magi_shared.service.host import Service
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


@asynccontextmanager
async def wire(
    bus: Bus,
    settings: Settings,
    *,
    exposed: bool = False,
    operator_key: str | None = None,
    lasting: bool = True,
    demo: Playlist | None = None,
) -> AsyncIterator[Service]:
    """`exposed` says that the gateway listens beyond loopback. A command's own is not `lasting`."""
    members(settings)  # Refuses Slack settings that could never work.
    service = DemoService(bus, settings, demo) if demo else CaseService(bus, settings, operator_key)
    if demo:
        await retry_forever(lambda: seed(bus, demo.recordings))
    elif settings.oidc_issuer or settings.oidc_client_id or settings.group_scopes:
        from magi_gateway.auth.sign_in import SignIn

        service.sign_in = SignIn(settings, service.sessions)
        service.api_keys.always_required = True
    await retry_forever(lambda: _load_keys(service))
    if exposed and not settings.allow_anonymous:
        if not service.api_keys.required:
            raise Refusal(
                "forbidden",
                f"Listening on {settings.host} with no API keys would let anyone in. Run "
                "`magi keys create` first, set MAGI_BOOTSTRAP_KEY, or pass --allow-anonymous",
            )
        service.api_keys.always_required = True
    await retry_forever(service.log_reader.start)

    async def gauge_store() -> None:
        while True:
            await service.admission.capacity.sample()
            await asyncio.sleep(15)

    jobs = JobService(service, None if lasting else service.api_keys.operator)
    worker = JobWorker(jobs)
    disk = Disk(bus.rpc, settings.embedded_store)
    yield Service(
        queues=[worker.queue()],
        on_stopping=worker.leave,
        not_ready=disk.not_ready,
        app=application(service, jobs, disk),
        background_tasks=[
            service.log_reader.follow,
            service.api_keys.follow,
            service.follow_sessions,
            gauge_store,
            disk.watch,
            lambda: keep_swept(jobs),
        ],
    )
    await service.close()


async def _load_keys(service: CaseService) -> None:
    if secret := service.settings.bootstrap_key:
        admin = KeyRequest(owner="admin", scopes=["admin"])
        await service.api_keys.adopt(secret.get_secret_value(), admin, BOOTSTRAP)
    await service.api_keys.refresh()
