"""Which pull request is meant: the one at a URL, or the one that CI's variables name."""

import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from magi._forges.api import Api
from magi._forges.gitea import Gitea
from magi._forges.github import GitHub
from magi._forges.gitlab import GitLab
from magi._forges.vocabulary import Forge
from magi_shared.contract.errors import Refusal

ForgeName = Literal["GitHub", "GitLab", "Gitea"]

_TOKENS: dict[ForgeName, tuple[str, ...]] = {
    "GitHub": ("GITHUB_TOKEN", "GH_TOKEN"),
    "GitLab": ("GITLAB_TOKEN",),
    "Gitea": ("GITEA_TOKEN",),
}
_HOST = r"https?://[\w.:\[\]-]+"
_NUMBER = r"(\d+)(?:[/?#].*)?"


@dataclass(frozen=True)
class Address:
    forge: ForgeName
    api: str
    repository: str
    number: int


def at_url(url: str) -> Address:
    """Each forge has its own word for a pull request in the address of its page."""
    url = url.strip()
    if found := re.fullmatch(f"({_HOST})/(.+?)/-/merge_requests/{_NUMBER}", url):
        return Address("GitLab", f"{found[1]}/api/v4", found[2], int(found[3]))
    if found := re.fullmatch(f"({_HOST})/([^/]+/[^/]+)/pull/{_NUMBER}", url):
        hosted = re.fullmatch(r"https?://(?:www\.)?(github\.com|[\w-]+\.ghe\.com)", found[1], re.I)
        api = f"https://api.{hosted[1].lower()}" if hosted else f"{found[1]}/api/v3"
        return Address("GitHub", api, found[2], int(found[3]))
    if found := re.fullmatch(f"({_HOST}(?:/[^/]+)*?)/([^/]+/[^/]+)/pulls/{_NUMBER}", url):
        return Address("Gitea", f"{found[1]}/api/v1", found[2], int(found[3]))
    raise Refusal(
        "invalid_request",
        "--pull-request takes the address of a pull request's page on GitHub, GitLab or Gitea, "
        "with no password in it",
    )


def in_ci(env: Mapping[str, str]) -> Address:
    try:
        if "CI_MERGE_REQUEST_IID" in env:
            project, number = env["CI_MERGE_REQUEST_PROJECT_ID"], int(env["CI_MERGE_REQUEST_IID"])
            return Address("GitLab", env["CI_API_V4_URL"], project, number)
        # Gitea's runner sets GitHub's variables as well.
        forge: ForgeName = "Gitea" if env.get("GITEA_ACTIONS") else "GitHub"
        event = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())
        number = event["pull_request"]["number"]
        return Address(forge, env["GITHUB_API_URL"], env["GITHUB_REPOSITORY"], number)
    except KeyError:
        raise Refusal(
            "invalid_request",
            "--post found no pull request. Run it in the job of one, on GitHub Actions, GitLab CI "
            "or Gitea Actions, or give --pull-request URL",
        ) from None


@asynccontextmanager
async def open_forge(address: Address, env: Mapping[str, str]) -> AsyncIterator[Forge]:
    names = _TOKENS[address.forge]
    name = next((name for name in names if env.get(name)), names[0])
    token = env.get(name, "").strip()
    if not re.fullmatch("[!-~]+", token):
        raise Refusal("invalid_request", f"To post on {address.forge}, set {name} to a token")
    async with aclosing(Api(address.forge, address.api, token, name)) as api:
        match address.forge:
            case "GitHub":
                yield GitHub(api, address.repository, address.number)
            case "GitLab":
                yield GitLab(api, address.repository, address.number)
            case "Gitea":
                yield Gitea(api, address.repository, address.number)
