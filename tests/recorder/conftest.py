from uuid import uuid4

import asyncpg
import pytest

from testbed import postgres
from tests.programs import missing


@pytest.fixture(scope="session")
def server():
    if not postgres.available():
        missing(postgres.NEEDS)
    with postgres.postgres() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Makes an empty database of each kind in turn, and gives its URL."""
    server = request.getfixturevalue("server") if request.param == "postgresql" else None

    async def create():
        if not server:
            return f"sqlite:///{tmp_path_factory.mktemp('records')}/records.sqlite"
        name = f"test_{uuid4().hex}"
        connection = await asyncpg.connect(server.url)
        await connection.execute(f"CREATE DATABASE {name}")
        await connection.close()
        return f"{server.url.rpartition('/')[0]}/{name}"

    return create


@pytest.fixture
async def archive(deploy, new_database):
    """A recorder and a gateway, on an empty log and an empty database."""
    return await deploy("recorder", "gateway", database_url=await new_database())
