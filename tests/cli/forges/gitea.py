"""A real Gitea on loopback, with a home folder of its own, and a pull request on it."""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from tests.cli.forges.stand_in import Said
from tests.deploy.tools import free_ports, tool
from tests.waiting import eventually

USERS = ("maintainer", "reviewer", "stranger")
# Those that the guide asks for.
SCOPES = "write:repository,write:issue,read:user"
CONFIG = """
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, origin, tokens, http):
        self.origin, self.tokens, self._http = origin, tokens, http

    async def call(self, user, method, path, **fields):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        url = f"{self.origin}/api/v1/{path}"
        response = await self._http.request(method, url, headers=headers, json=fields or None)
        assert response.is_success, response.text
        return response.json() if response.content else None

    async def answers(self):
        with suppress(httpx2.TransportError):
            return (await self._http.get(f"{self.origin}/api/healthz")).is_success


def configured(home, port, user):
    config = Path(home, "app.ini")
    config.write_text(CONFIG.format(home=home, port=port))
    if user:
        shutil.chown(home, user)
        shutil.chown(config, user)
    return config


@asynccontextmanager
async def running_gitea():
    program, (port,) = tool("gitea"), free_ports(1)
    # Gitea refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory(prefix="magi-gitea-") as home:
        command = [program, f"--config={configured(home, port, user)}"]
        env = {"PATH": f"{Path(program).parent}:/usr/bin:/bin", "HOME": home, "USER": user or "git"}
        options = {"cwd": home, "env": env, "user": user}

        def run(*arguments):
            return subprocess.check_output([*command, *arguments], text=True, **options)

        def token_for(name):
            scopes = SCOPES if name == "reviewer" else "all"
            about = (f"--username={name}", f"--email={name}@example.com", "--random-password")
            flags = (
                "--must-change-password=false",
                "--access-token",
                f"--access-token-scopes={scopes}",
            )
            return run("admin", "user", "create", *about, *flags).split()[-1]

        run("migrate")
        tokens = {name: token_for(name) for name in USERS}
        server = await asyncio.create_subprocess_exec(*command, "web", **options)
        try:
            async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
                gitea = Gitea(f"http://127.0.0.1:{port}", tokens, http)
                await eventually(gitea.answers, within_s=60)
                yield gitea
        finally:
            server.kill()
            await server.wait()


class GiteaPull:
    account = "reviewer"

    def __init__(self, gitea, repository):
        self.gitea, self.repository = gitea, repository
        self.name = f"maintainer/app-{secrets.token_hex(4)}"
        self.url = f"{gitea.origin}/{self.name}/pulls/1"

    @property
    def env(self):
        event = self.repository.folder.with_name("event.json")
        event.write_text(json.dumps({"pull_request": {"number": 1}}))
        return {
            "GITEA_ACTIONS": "true",
            "GITHUB_API_URL": f"{self.gitea.origin}/api/v1",
            "GITHUB_REPOSITORY": self.name,
            "GITHUB_EVENT_PATH": str(event),
            "GITEA_TOKEN": self.gitea.tokens[self.account],
        }

    async def call(self, method, path, user="maintainer", **fields):
        return await self.gitea.call(user, method, f"repos/{self.name}{path}", **fields)

    async def open(self):
        await self.gitea.call("maintainer", "POST", "user/repos", name=self.name.split("/")[1])
        await self.call("PUT", f"/collaborators/{self.account}", permission="write")
        await self._push("main", "change")
        await eventually(self._has_commits)
        about = {"title": "Tune", "body": "It was slow."}
        await self.call("POST", "/pulls", base="main", head="change", **about)
        return self

    async def push(self, files):
        head = self.repository.commit(files)
        await self._push("change")

        async def taken_in():
            return (await self.call("GET", "/git/refs/pull/1/head"))[0]["object"]["sha"] == head

        await eventually(taken_in)
        return head

    async def say(self, author, body, under=None):
        if under is None:
            return await self.call("POST", "/issues/1/comments", author, body=body)
        reply = {"path": under.thread, "new_position": under.line, "body": body}
        return await self.call(
            "POST", "/pulls/1/reviews", author, event="COMMENT", comments=[reply]
        )

    async def comments(self):
        found = await self.call("GET", "/issues/1/comments")
        for page in (1, 2, 3):
            for review in await self.call("GET", f"/pulls/1/reviews?page={page}"):
                found += await self.call("GET", f"/pulls/1/reviews/{review['id']}/comments")
        return [
            Said(one["id"], one["user"]["login"], one["body"], one.get("position"), one.get("path"))
            for one in sorted(found, key=lambda one: one["id"])
        ]

    async def _has_commits(self):
        return not (await self.call("GET", ""))["empty"]

    async def _push(self, *branches):
        header = f"http.extraHeader=Authorization: token {self.gitea.tokens['maintainer']}"
        remote = f"{self.gitea.origin}/{self.name}.git"
        await asyncio.to_thread(self.repository.git, "-c", header, "push", "-q", remote, *branches)
