"""What an earlier review has settled, so that the next reads only what is new."""

from collections.abc import Mapping, Sequence

from magi._review.git import SUBMODULE, Entry, Repository
from magi_shared.contract.change import FileChange
from magi_shared.contract.findings import Finding, Review
from magi_shared.domain.review.placing import moved


class Earlier:
    """With no review, nothing is settled but the `dismissals`, which are notes by finding id."""

    def __init__(self, dismissals: Mapping[str, str] | None = None) -> None:
        self.dismissals = dict(dismissals or {})
        self.case_id: str | None = None
        self._findings: list[Finding] = []
        self._read: dict[str, Entry] = {}

    def go_on_from(
        self, repository: Repository, case_id: str, findings: Sequence[Finding], review: Review
    ) -> None:
        self.case_id = case_id
        # One that could not be checked has held a review, and must not be forgotten by the next.
        unchecked = [each for each in review.unconfirmed if each.state == "unchecked"]
        self._findings = [*findings, *unchecked, *review.dismissed]
        unread = [each for each in review.left_out if each.holds or each.reason == "excluded"]
        is_whole = not review.omitted and all(each.count == len(each.paths) for each in unread)
        # After a forced push, a fresh clone lacks the commit that was reviewed.
        if is_whole and all(repository.find(id, "tree") for id in (review.base, review.head)):
            skipped = {path for each in review.left_out for path in each.paths}
            entries = repository.changes(review.base, review.head)
            self._read = {entry.path: entry for entry in entries if entry.path not in skipped}

    def unread(self, entry: Entry) -> Entry | None:
        """What is left of it to read. All, if the base has changed under it meanwhile."""
        read = self._read.get(entry.path)
        if not read or read.old != entry.old or (read.new and read.new.mode == SUBMODULE):
            return entry
        return None if read.new == entry.new else Entry(read.new, entry.new)

    def has_finding_in(self, path: str) -> bool:
        return any(finding.path == path for finding in self._findings)

    def carried(self, entries: Sequence[Entry], files: Sequence[FileChange]) -> list[Finding]:
        """Its findings, at today's lines. One in a file that is no longer changed is fixed."""
        changed = {version.path for entry in entries for version in entry.versions}
        by_path = {path: file for file in files for path in (file.old_path, file.path)}
        gone = {"state": "fixed", "note": "The change no longer touches this file."}
        carried = []
        for finding in self._findings:
            if file := by_path.get(finding.path):
                finding = finding if file.status == "unchanged" else moved(finding, file)
            elif finding.path not in changed and finding.state != "dismissed":
                finding = finding.model_copy(update=gone)
            carried.append(finding)
        return carried
