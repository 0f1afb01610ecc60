import pytest

from magi_shared.contract.result import Result
from tests.cli.conftest import run
from tests.review.repos import Repo

__all__ = ["run"]


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def review(magi, run, repo):
    """Gives the exit code and the result."""

    async def review(*flags):
        done = await run("review", "--repo", repo.folder, "--url", magi.url, "--json", *flags)
        assert done.out, done.err
        return done.code, Result.model_validate_json(done.out)

    return review
