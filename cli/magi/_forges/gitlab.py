"""A merge request on GitLab."""

from collections.abc import Collection, Sequence
from urllib.parse import quote

from magi._forges.api import Api, ForgeError
from magi._forges.patches import old_lines
from magi._forges.vocabulary import Comment, Draft, FileDiff, Overview

_DEVELOPER = 30


class GitLab:
    def __init__(self, api: Api, project: str, number: int) -> None:
        self._api = api
        self._project = f"projects/{quote(project, safe='')}"
        self._request = f"{self._project}/merge_requests/{number}"
        self._user_ids: dict[str, int] = {}

    async def account(self) -> str:
        return str((await self._api.get("user"))["username"])

    async def overview(self) -> Overview:
        request = await self._api.get(self._request)
        description = f"{request['title']}\n\n{request['description'] or ''}"
        return Overview(request["sha"], description.strip())

    async def merge_base(self) -> str | None:
        commits = (await self._api.get(self._request))["diff_refs"]
        return commits["base_sha"] if commits else None

    async def comments(self) -> list[Comment]:
        comments = []
        async for discussion in self._api.pages(f"{self._request}/discussions"):
            for note in discussion["notes"]:
                author = note["author"]["username"]
                self._user_ids[author] = note["author"]["id"]
                thread = discussion["id"] if note["type"] == "DiffNote" else None
                if not note["system"]:
                    comments.append(Comment(note["id"], author, note["body"], thread))
        return comments

    async def may_write(self, account: str) -> bool:
        try:
            member = await self._api.get(f"{self._project}/members/all/{self._user_ids[account]}")
        except ForgeError as error:
            if error.status == 404:
                return False
            raise
        return bool(member["access_level"] >= _DEVELOPER)

    async def diffs(self, paths: Collection[str]) -> list[FileDiff]:
        return [
            FileDiff(file["new_path"], file["old_path"], old_lines(file["diff"]))
            async for file in self._api.pages(f"{self._request}/diffs")
            if file["new_path"] in paths
        ]

    def suggestion_tag(self, lines: int) -> str:
        return f"suggestion:-{lines - 1}+0"

    async def add_comment(self, body: str) -> None:
        await self._api.send("POST", f"{self._request}/notes", body=body)

    async def add_review(self, commit: str, drafts: Sequence[Draft]) -> None:
        commits = (await self._api.get(self._request))["diff_refs"]
        if not commits or commits["head_sha"] != commit:
            raise ForgeError(f"GitLab's diff is not of commit {commit[:10]}")
        for draft in drafts:
            position = commits | _position(draft)
            path = f"{self._request}/discussions"
            await self._api.send("POST", path, body=draft.body, position=position)

    async def edit(self, comment: Comment, body: str) -> None:
        await self._api.send("PUT", f"{self._request}/notes/{comment.id}", body=body)

    async def resolve(self, comment: Comment, resolved: bool) -> None:
        path = f"{self._request}/discussions/{comment.thread}"
        await self._api.send("PUT", path, resolved=resolved)


def _position(draft: Draft) -> dict[str, object]:
    """GitLab wants both numbers of a line that did not change, and only one of an added line."""
    file, line = draft.file, draft.end_line
    new = {"position_type": "text", "new_path": file.path, "old_path": file.old_path}
    old = {"old_line": file.old_lines[line]} if file.old_lines[line] else {}
    return {**new, **old, "new_line": line}
