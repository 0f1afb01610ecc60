import warnings
from pathlib import Path

import pytest

from tests.operations.conftest import receiver, stack  # noqa: F401

HERE = Path(__file__).parent
SERVICES = ("gatekeeper", "persona", "judge", "gateway")
CONSOLE = "https://magi.example.com"
FILES = {"councils": HERE / "councils", "agents": HERE / "agents", "public_url": CONSOLE}
SPLIT = "Deploy? [CASPER:reject]"


@pytest.fixture(scope="module", autouse=True)
def no_proxy():
    """Slack's SDK would send even a call to loopback through the user's proxy."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"):
            patch.delenv(name, raising=False)
            patch.delenv(name.lower(), raising=False)
        yield


@pytest.fixture(autouse=True)
def apprise_may_import_imghdr():
    warnings.filterwarnings("ignore", "'imghdr' is deprecated", DeprecationWarning)
