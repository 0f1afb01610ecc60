"""A pull request on Gitea."""

from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import quote

from magi._forges.api import Api
from magi._forges.patches import by_file, old_lines
from magi._forges.vocabulary import Comment, Draft, FileDiff, Overview


class Gitea:
    def __init__(self, api: Api, repository: str, number: int) -> None:
        self._api = api
        self._repo = f"repos/{quote(repository)}"
        self._pull = f"{self._repo}/pulls/{number}"
        self._conversation = f"{self._repo}/issues/{number}/comments"

    async def account(self) -> str:
        return str((await self._api.get("user"))["login"])

    async def overview(self) -> Overview:
        pull = await self._api.get(self._pull)
        return Overview(pull["head"]["sha"], f"{pull['title']}\n\n{pull['body']}".strip())

    async def merge_base(self) -> str | None:
        return (await self._api.get(self._pull))["merge_base"] or None

    async def comments(self) -> list[Comment]:
        comments = [_comment(one) for one in await self._api.get(self._conversation)]
        async for review in self._api.pages(f"{self._pull}/reviews", "limit"):
            if review["comments_count"] and review["state"] != "PENDING":
                # A thread is whatever was said of one line.
                comments += [
                    _comment(one, f"{one['path']}:{one['position']}")
                    for one in await self._api.get(f"{self._pull}/reviews/{review['id']}/comments")
                ]
        return comments

    async def may_write(self, account: str) -> bool:
        # Only an administrator may ask for another's permissions.
        return any(
            user["login"] == account for user in await self._api.get(f"{self._repo}/assignees")
        )

    async def diffs(self, paths: Collection[str]) -> list[FileDiff]:
        patches = by_file((await self._api.request("GET", f"{self._pull}.diff")).text)
        return [FileDiff(path, path, old_lines(patches[path])) for path in paths if path in patches]

    def suggestion_tag(self, lines: int) -> str:
        """Gitea cannot apply a suggestion, so it is plain code."""
        return ""

    async def add_comment(self, body: str) -> None:
        await self._api.send("POST", self._conversation, body=body)

    async def add_review(self, commit: str, drafts: Sequence[Draft]) -> None:
        comments = [
            {"path": draft.file.path, "new_position": draft.end_line, "body": draft.body}
            for draft in drafts
        ]
        path = f"{self._pull}/reviews"
        await self._api.send("POST", path, commit_id=commit, event="COMMENT", comments=comments)

    async def edit(self, comment: Comment, body: str) -> None:
        await self._api.send("PATCH", f"{self._repo}/issues/comments/{comment.id}", body=body)

    async def resolve(self, comment: Comment, resolved: bool) -> None:
        """The API of Gitea 1.25 has no way to."""


def _comment(fields: dict[str, Any], thread: str | None = None) -> Comment:
    return Comment(fields["id"], fields["user"]["login"], fields["body"], thread)
