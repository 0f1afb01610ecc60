"""`magi review --post`: one summary that is kept true, and one comment for each finding."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from magi._cli.views import review_markdown as markdown
from magi._cli.views.review_wording import ruling, short
from magi._cli.views.terminal import complain, tell
from magi._connection import MagiError
from magi._forges.address import at_url, in_ci, open_forge
from magi._forges.api import ForgeError
from magi._forges.threads import Dismissal, Marked, dismissals, marked, own
from magi._forges.vocabulary import Comment, Draft, FileDiff, Forge
from magi_shared.contract.errors import Refusal
from magi_shared.contract.findings import Finding, Review
from magi_shared.contract.result import Final, Result

_MOST_NEW_COMMENTS = 30


@asynccontextmanager
async def posting(url: str | None = None) -> AsyncIterator["PullRequest"]:
    """An earlier ruling is taken down first, so none outlives a run that fails or is killed."""
    async with open_forge(at_url(url) if url else in_ci(os.environ), os.environ) as forge:
        overview = await forge.overview()
        pull = PullRequest(forge, await forge.account(), overview.head, overview.description)
        try:
            await pull.begin()
            yield pull
        except BaseException as error:
            await pull.give_up(error)
            raise


class PullRequest:
    def __init__(self, forge: Forge, account: str, head: str, description: str) -> None:
        self._forge, self._account = forge, account
        self.head, self.description = head, description
        self.base: str | None = None
        self.previous: str | None = None
        """The last case that ruled on this pull request."""
        self.dismissed: list[Dismissal] = []
        self._earlier: Marked | None = None
        self._posted = False

    async def begin(self) -> None:
        comments = await self._forge.comments()
        if summaries := own(comments, self._account, "summary"):
            self._earlier = summaries[0]
            self.previous = self._earlier.fields.get("case")
            await self._summarise(comments, self._no_ruling(markdown.under_way(self.head)))
        self.base = await self._forge.merge_base()
        asked = list(dismissals(comments, self._account))
        trusted = {by: await self._forge.may_write(by) for by in {one.by for one in asked}}
        self.dismissed = [one for one in asked if trusted[one.by]]
        for by in sorted(by for by in trusted if not trusted[by]):
            tell(f"{by} cannot write to the repository, so cannot dismiss a finding.")

    async def post(self, result: Result) -> None:
        final = ruling(result)
        if not (final and final.review):
            await self._end_without_ruling(markdown.summary(result))
        elif (head := (await self._forge.overview()).head) != final.review.head:
            why = f"This run reviewed {short(final.review.head)}, "
            why += f"but the pull request is at {short(head)}."
            tell(f"{why} Its review is not posted.")
            await self._end_without_ruling(markdown.undecided(why), outdated=True)
        else:
            commented = await self._comment_on_lines(final, final.review)
            text = markdown.summary(result, commented)
            body = marked("summary", text, case=result.case_id, commit=head)
            await self._summarise(await self._forge.comments(), body)
        self._posted = True

    async def give_up(self, error: BaseException) -> None:
        if self._posted:
            return
        # Only these messages are written for users. Another might hold anything.
        known = isinstance(error, Refusal | MagiError)
        why = str(error) if known else "The run was stopped, or it failed. See the job's log."
        try:
            await self._end_without_ruling(markdown.undecided(why))
        except ForgeError as also:
            if str(also) != why:
                complain(f"The failure could not be posted. {also}")

    async def _end_without_ruling(self, text: str, outdated: bool = False) -> None:
        """A run that a push has overtaken leaves the later commit's ruling in place."""
        head, comments = (await self._forge.overview()).head, await self._forge.comments()
        body = self._no_ruling(text)
        if outdated or head != self.head:
            summaries = own(comments, self._account, "summary")
            if any(one.fields.get("commit") == head for one in summaries):
                return
            if self._earlier and self._earlier.fields.get("commit") == head:
                body = self._earlier.comment.body
        await self._summarise(comments, body)

    def _no_ruling(self, text: str) -> str:
        return marked("summary", text, case=self.previous)

    async def _summarise(self, comments: list[Comment], body: str) -> None:
        summaries = own(comments, self._account, "summary")
        if not summaries:
            await self._forge.add_comment(body)
        # Two first runs at the same moment can each have left one.
        for summary in summaries:
            if summary.comment.body != body:
                await self._forge.edit(summary.comment, body)

    async def _comment_on_lines(self, final: Final, review: Review) -> set[str]:
        """Gives the findings that have a comment. The summary tells the others in full."""
        there = own(await self._forge.comments(), self._account, "finding")
        commented = {one.fields["id"] for one in there}
        try:
            for one in there:
                await self._bring_up_to_date(one, final, review)
            new = [finding for finding in final.findings if finding.id not in commented]
            if drafts := await self._drafts(new):
                await self._forge.add_review(review.head, list(drafts.values()))
            return commented | drafts.keys()
        except ForgeError as error:
            complain(f"Some findings are only in the summary. {error}")
            return commented

    async def _bring_up_to_date(self, one: Marked, final: Final, review: Review) -> None:
        id, was = one.fields["id"], one.fields.get("closed")
        ended = next((f for f in (*review.fixed, *review.dismissed) if f.id == id), None)
        if any(finding.id == id for finding in final.findings):
            closed = None
        elif ended:
            closed = ended.state
        elif final.verdict == "held" or review.omitted:
            # A review with gaps does not show that the finding has gone.
            closed = was
        else:
            closed = was or "gone"
        if closed == was:
            return
        text = one.text.partition("\n")[2].lstrip() if was else one.text
        if closed:
            text = f"{markdown.closing(ended, review.head)}\n\n{text}"
        await self._forge.edit(one.comment, marked("finding", text, id=id, closed=closed))
        await self._forge.resolve(one.comment, closed is not None)

    async def _drafts(self, findings: list[Finding]) -> dict[str, Draft]:
        paths = {finding.path for finding in findings}
        files = {file.path: file for file in await self._forge.diffs(paths)} if paths else {}
        drafts = {
            finding.id: draft
            for finding in findings
            if finding.path in files and (draft := self._draft(finding, files[finding.path]))
        }
        return dict(list(drafts.items())[:_MOST_NEW_COMMENTS])

    def _draft(self, finding: Finding, file: FileDiff) -> Draft | None:
        """A forge takes comments only on the lines that its diff shows."""
        lines = range(finding.line, finding.end_line + 1)
        shown = [line for line in lines if line in file.old_lines]
        if not shown:
            return None
        # On other lines than the finding's, its suggestion would replace the wrong code.
        whole = len(shown) == len(lines)
        text = markdown.comment(finding, self._forge.suggestion_tag(len(lines)) if whole else "")
        body = marked("finding", text, id=finding.id)
        return Draft(file, shown[0], shown[-1] if whole else shown[0], body)
