"""A pull request on GitHub."""

from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import quote

from magi._forges.api import Api, ForgeError
from magi._forges.patches import old_lines
from magi._forges.vocabulary import Comment, Draft, FileDiff, Overview


class GitHub:
    def __init__(self, api: Api, repository: str, number: int) -> None:
        self._api = api
        self._repo = f"repos/{quote(repository)}"
        self._pull = f"{self._repo}/pulls/{number}"
        self._conversation = f"{self._repo}/issues/{number}/comments"

    async def account(self) -> str:
        try:
            return str((await self._api.get("user"))["login"])
        except ForgeError as error:
            if error.status != 403:
                raise
        # The token of a workflow or an app is no user's, and only GraphQL tells its name.
        graphql = f"{self._api.url.removesuffix('/v3')}/graphql"
        answer = await self._api.send("POST", graphql, query="{ viewer { login } }")
        if not answer.get("data"):
            raise ForgeError("GitHub would not say whose token this is")
        return f"{answer['data']['viewer']['login'].removesuffix('[bot]')}[bot]"

    async def overview(self) -> Overview:
        pull = await self._api.get(self._pull)
        return Overview(pull["head"]["sha"], f"{pull['title']}\n\n{pull['body'] or ''}".strip())

    async def merge_base(self) -> str | None:
        # By the branch's name, since the pull request's own `base.sha` can lag behind it.
        pull = await self._api.get(self._pull)
        span = f"{quote(pull['base']['ref'], safe='')}...{pull['head']['sha']}"
        compared = await self._api.get(f"{self._repo}/compare/{span}", per_page=1)
        return str(compared["merge_base_commit"]["sha"])

    async def comments(self) -> list[Comment]:
        general = [_comment(one) async for one in self._api.pages(self._conversation)]
        return general + [
            _comment(one, thread=str(one.get("in_reply_to_id") or one["id"]))
            async for one in self._api.pages(f"{self._pull}/comments")
        ]

    async def may_write(self, account: str) -> bool:
        try:
            access = await self._api.get(f"{self._repo}/collaborators/{quote(account)}/permission")
        except ForgeError as error:
            if error.status == 404:
                return False
            raise
        return access["permission"] in ("admin", "write")

    async def diffs(self, paths: Collection[str]) -> list[FileDiff]:
        return [
            FileDiff(path, file.get("previous_filename", path), old_lines(file.get("patch", "")))
            async for file in self._api.pages(f"{self._pull}/files")
            if (path := file["filename"]) in paths
        ]

    def suggestion_tag(self, lines: int) -> str:
        return "suggestion"

    async def add_comment(self, body: str) -> None:
        await self._api.send("POST", self._conversation, body=body)

    async def add_review(self, commit: str, drafts: Sequence[Draft]) -> None:
        await self._api.send(
            "POST",
            f"{self._pull}/reviews",
            commit_id=commit,
            event="COMMENT",
            body=f"MAGI's new findings in {commit[:10]}.",
            comments=[_placed(draft) for draft in drafts],
        )

    async def edit(self, comment: Comment, body: str) -> None:
        kind = "pulls" if comment.thread else "issues"
        await self._api.send("PATCH", f"{self._repo}/{kind}/comments/{comment.id}", body=body)

    async def resolve(self, comment: Comment, resolved: bool) -> None:
        """GitHub asks for leave to push code for this, which a reviewer should not have."""


def _comment(fields: dict[str, Any], thread: str | None = None) -> Comment:
    author = fields["user"]["login"] if fields["user"] else "ghost"
    return Comment(fields["id"], author, fields.get("body") or "", thread)


def _placed(draft: Draft) -> dict[str, object]:
    last = {"path": draft.file.path, "body": draft.body, "line": draft.end_line, "side": "RIGHT"}
    first = {"start_line": draft.line, "start_side": "RIGHT"}
    return last | first if draft.line < draft.end_line else last
