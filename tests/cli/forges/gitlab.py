"""A stand-in for GitLab, written from its API's documentation."""

import re

from aiohttp import web

from tests.cli.forges.stand_in import TOKEN, StandIn

PROJECT = "/api/v4/projects/{project}"
REQUEST = PROJECT + "/merge_requests/7"
USERS = ["project_5_bot", "maintainer", "stranger"]


class GitLabStandIn(StandIn):
    account = USERS[0]

    @property
    def url(self):
        return f"{self.origin}/team/tools/app/-/merge_requests/7"

    @property
    def env(self):
        return {
            "CI_API_V4_URL": f"{self.origin}/api/v4",
            "CI_SERVER_URL": self.origin,
            "CI_MERGE_REQUEST_PROJECT_ID": "5",
            "CI_MERGE_REQUEST_IID": "7",
            "GITLAB_TOKEN": TOKEN,
        }

    def routes(self):
        return [
            web.get("/api/v4/user", self.user),
            web.get(PROJECT + "/members/all/{user_id}", self.member),
            web.get(REQUEST, self.request),
            web.get(REQUEST + "/diffs", self.diffs),
            web.get(REQUEST + "/discussions", self.discussions),
            web.post(REQUEST + "/discussions", self.discuss),
            web.put(REQUEST + "/discussions/d{comment_id}", self.resolve),
            web.get(REQUEST + "/notes", self.notes),
            web.post(REQUEST + "/notes", self.note),
            web.put(REQUEST + "/notes/{comment_id}", self.edit),
        ]

    async def check(self, request, handler):
        assert request.match_info.get("project", "5") in ("5", "team/tools/app")
        if request.method != "GET":
            quick_action = re.search(r"^/\w", (await request.json()).get("body", ""), re.M)
            assert not quick_action
        return await handler(request)

    @property
    def diff_refs(self):
        git = self.repository.git
        return {
            "base_sha": git("merge-base", "main", "change"),
            "start_sha": git("rev-parse", "main"),
            "head_sha": self.repository.head,
        }

    async def user(self, request):
        return web.json_response({"id": 0, "username": self.account})

    async def member(self, request):
        if USERS[int(request.match_info["user_id"])] == "stranger":
            return web.json_response({"message": "404 Not found"}, status=404)
        return web.json_response({"access_level": 40})

    async def request(self, request):
        about = {"title": "Tune", "description": "It was slow.", "sha": self.repository.head}
        return web.json_response({**about, "diff_refs": self.diff_refs})

    async def diffs(self, request):
        patches = self.repository.patches().items()
        files = [{"old_path": path, "new_path": path, "diff": patch} for path, patch in patches]
        return self.page(request, files)

    async def discussions(self, request):
        threads = {}
        for one in self.said:
            threads.setdefault(f"d{one.thread or one.id}", []).append(fields(one))
        return self.page(request, [{"id": id, "notes": notes} for id, notes in threads.items()])

    async def notes(self, request):
        return self.page(request, [fields(one) for one in reversed(self.said)])

    async def note(self, request):
        one = self.add(self.account, (await request.json())["body"])
        return web.json_response(fields(one), status=201)

    async def discuss(self, request):
        sent = await request.json()
        position = sent["position"]
        path, line = position["new_path"], position["new_line"]
        assert line in self.shown(path)
        # No two lines of the tests' files are alike.
        old, new = (
            self.repository.git("show", f"{branch}:{path}").split("\n")
            for branch in ("main", "change")
        )
        kept = {"old_line": old.index(new[line - 1]) + 1} if new[line - 1] in old else {}
        where = {"position_type": "text", "old_path": path, "new_path": path, "new_line": line}
        assert position == self.diff_refs | where | kept
        return web.json_response({"id": self.add(self.account, sent["body"], line).id}, status=201)

    async def edit(self, request):
        one = self.own(request)
        one.body = (await request.json())["body"]
        return web.json_response(fields(one))

    async def resolve(self, request):
        self.own(request).resolved = (await request.json())["resolved"]
        return web.json_response({})


def fields(one):
    return {
        "id": one.id,
        "type": "DiffNote" if one.line else None,
        "body": one.body,
        "author": {"id": USERS.index(one.author), "username": one.author},
        "system": False,
    }
