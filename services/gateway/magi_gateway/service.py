"""The gateway's wiring."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from magi_gateway.app import application
from magi_gateway.application.case_service import Office
from magi_gateway.demo.playlist import Programme
from magi_gateway.demo.replaying import DemoOffice
from magi_gateway.demo.seeding import seed
from magi_shared.bus.faults import persist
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
    demo: Programme | None = None,
) -> AsyncIterator[Service]:
    """`exposed` says that the gateway listens beyond loopback."""
    office = DemoOffice(bus, settings, demo) if demo else Office(bus, settings, operator_key)
    if demo:
        await persist(lambda: seed(bus, demo.recordings))
    await persist(lambda: _load_keys(office))
    if exposed and not settings.allow_anonymous:
        if not office.keyring.required:
            raise Refusal(
                "forbidden",
                f"Listening on {settings.host} with no API keys would let anyone in. Run "
                "`magi keys create` first, set MAGI_BOOTSTRAP_KEY, or pass --allow-anonymous",
            )
        office.keyring.always_required = True
    await persist(office.tail.start)

    async def gauge_store() -> None:
        while True:
            await office.admission.sample()
            await asyncio.sleep(15)

    yield Service(
        app=application(office), chores=[office.tail.follow, office.keyring.follow, gauge_store]
    )
    await office.close()


async def _load_keys(office: Office) -> None:
    if secret := office.settings.bootstrap_key:
        admin = KeyRequest(owner="admin", scopes=["admin"])
        await office.keyring.adopt(secret.get_secret_value(), admin)
    await office.keyring.refresh()
