"""A stand-in for GitHub, which holds each request to GitHub's published OpenAPI description."""

import json

from aiohttp import web
from jsonschema import Draft4Validator

from tests.cli.forges.published import GITHUB, published
from tests.cli.forges.stand_in import TOKEN, StandIn

API = "/api/v3"
REPO = API + "/repos/{owner}/{repo}"
PULL = REPO + "/pulls/{pull_number}"
CONVERSATION = REPO + "/issues/{issue_number}/comments"


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return resolved(published(GITHUB)["components"][section][name])


def assert_described(value, schema):
    """GitHub's schemas allow any further field, so they would let a misspelt one pass."""
    schema = resolved(schema)
    if isinstance(value, list):
        for item in value:
            assert_described(item, schema["items"])
    elif isinstance(value, dict):
        for name, field in value.items():
            assert_described(field, schema["properties"][name])
    else:
        Draft4Validator(schema).validate(value)


def json_schema(part):
    return resolved(resolved(part)["content"]["application/json"]["schema"])


class GitHubStandIn(StandIn):
    account = "github-actions[bot]"

    def __init__(self, repository):
        super().__init__(repository)
        self.paths = published(GITHUB)["paths"]
        self.ranges = {}

    @property
    def url(self):
        return f"{self.origin}/team/app/pull/7"

    @property
    def env(self):
        event = self.repository.folder.with_name("event.json")
        event.write_text(json.dumps({"pull_request": {"number": 7}}))
        return {
            "GITHUB_API_URL": self.origin + API,
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_TOKEN": TOKEN,
        }

    def routes(self):
        return [
            web.get(API + "/user", self.user),
            web.post("/api/graphql", self.viewer),
            web.get(PULL, self.pull),
            web.get(PULL + "/files", self.files),
            web.get(PULL + "/comments", self.on_lines),
            web.post(PULL + "/reviews", self.review),
            web.get(CONVERSATION, self.conversation),
            web.post(CONVERSATION, self.comment),
            web.patch(REPO + "/issues/comments/{comment_id}", self.edit),
            web.patch(REPO + "/pulls/comments/{comment_id}", self.edit),
            web.get(REPO + "/compare/{basehead}", self.compare),
            web.get(REPO + "/collaborators/{username}/permission", self.permission),
        ]

    async def check(self, request, handler):
        if request.path == "/api/graphql":
            return await handler(request)
        template = request.match_info.route.resource.canonical.removeprefix(API)
        operation = self.paths[template][request.method.lower()]
        parameters = {one["name"]: one for one in map(resolved, operation.get("parameters", []))}
        for name, value in (*request.query.items(), *request.match_info.items()):
            assert_described(int(value) if value.isdigit() else value, parameters[name]["schema"])
        if "requestBody" in operation:
            schema, body = json_schema(operation["requestBody"]), await request.json()
            Draft4Validator(schema).validate(body)
            assert_described(body, schema)
            assert all(len(one["body"]) <= 65_536 for one in [body, *body.get("comments", [])])
        response = await handler(request)
        # So the client can read no field that GitHub does not send.
        answer = operation["responses"][str(response.status)]
        assert_described(json.loads(response.text), json_schema(answer))
        return response

    async def user(self, request):
        return web.json_response({"message": "Resource not accessible by integration"}, status=403)

    async def viewer(self, request):
        assert await request.json() == {"query": "{ viewer { login } }"}
        return web.json_response({"data": {"viewer": {"login": self.account}}})

    async def pull(self, request):
        commits = {"head": {"sha": self.repository.head}, "base": {"ref": "main"}}
        return web.json_response({"title": "Tune", "body": "It was slow.", **commits})

    async def compare(self, request):
        base = self.repository.git("merge-base", *request.match_info["basehead"].split("..."))
        return web.json_response({"merge_base_commit": {"sha": base}})

    async def files(self, request):
        patches = self.repository.patches().items()
        return self.page(request, [{"filename": path, "patch": patch} for path, patch in patches])

    async def permission(self, request):
        writes = request.match_info["username"] == "maintainer"
        return web.json_response({"permission": "write" if writes else "read"})

    async def conversation(self, request):
        return self.page(request, [fields(one) for one in self.said if not one.line])

    async def on_lines(self, request):
        return self.page(request, [fields(one) for one in self.said if one.line])

    async def comment(self, request):
        one = self.add(self.account, (await request.json())["body"])
        return web.json_response(fields(one), status=201)

    async def review(self, request):
        review = await request.json()
        assert (review["commit_id"], review["event"]) == (self.repository.head, "COMMENT")
        for one in review["comments"]:
            lines = range(one.get("start_line", one["line"]), one["line"] + 1)
            assert set(lines) <= self.shown(one["path"])
            assert one.get("start_line") != one["line"]
            self.ranges[self.add(self.account, one["body"], one["line"]).id] = lines
        return web.json_response({"id": 1})

    async def edit(self, request):
        one = self.own(request)
        assert ("/pulls/" in request.path) == bool(one.line)
        one.body = (await request.json())["body"]
        return web.json_response(fields(one))


def fields(one):
    reply = {"in_reply_to_id": one.thread} if one.thread not in (None, one.id) else {}
    return {"id": one.id, "user": {"login": one.author}, "body": one.body, **reply}
