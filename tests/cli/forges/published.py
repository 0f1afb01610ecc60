"""Descriptions that others publish, from the packages in this folder's package.json."""

import json
from functools import cache
from pathlib import Path

from tests.programs import missing

GITHUB = "@octokit/openapi/generated/api.github.com.json"
SARIF = "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


@cache
def published(name):
    path = Path(__file__).with_name("node_modules") / name
    if not path.exists():
        missing("Node, and `npm install` in tests/cli/forges")
    return json.loads(path.read_bytes())
