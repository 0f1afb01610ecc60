import os
import re

import pytest

from tests.cli.forges.gitea import GiteaPull, running_gitea
from tests.cli.forges.github import GitHubStandIn
from tests.cli.forges.gitlab import GitLabStandIn
from tests.cli.forges.repository import Repository


@pytest.fixture(autouse=True)
def no_real_forge(monkeypatch):
    """These tests may themselves run in the job of a real pull request."""
    for name in list(os.environ):
        if re.match("(GITHUB|GH|GITEA|GITLAB|CI)_", name):
            monkeypatch.delenv(name)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "checkout")


@pytest.fixture(scope="module")
async def gitea_server():
    async with running_gitea() as server:
        yield server


def in_its_job(forge, monkeypatch):
    for name, value in forge.env.items():
        monkeypatch.setenv(name, value)
    return forge


@pytest.fixture
async def gitea(gitea_server, repository, monkeypatch):
    return in_its_job(await GiteaPull(gitea_server, repository).open(), monkeypatch)


@pytest.fixture
async def github(repository, monkeypatch):
    async with GitHubStandIn(repository).serving() as forge:
        yield in_its_job(forge, monkeypatch)


@pytest.fixture
async def gitlab(repository, monkeypatch):
    async with GitLabStandIn(repository).serving() as forge:
        yield in_its_job(forge, monkeypatch)


@pytest.fixture(params=["github", "gitlab", pytest.param("gitea", marks=pytest.mark.slow)])
def forge(request):
    return request.getfixturevalue(request.param)
