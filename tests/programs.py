import os

import pytest


def missing(what_to_install):
    """On a user's machine a test without its program is skipped. In CI that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what_to_install}")
