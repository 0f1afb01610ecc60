"""From two trees to the `Change` that is sent for review."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from magi._review import leaving_out
from magi._review.earlier import Earlier
from magi._review.git import LINK, SUBMODULE, Edit, Entry, Repository, Version
from magi._review.hunks import hunks_of
from magi._review.span import Span
from magi_shared.contract.attachments import MAX_ATTACHMENT_BYTES
from magi_shared.contract.change import Change, FileChange
from magi_shared.contract.findings import Finding
from magi_shared.domain.review.placing import with_id
from magi_shared.redaction import Secret, find_secrets, mask

MAX_FILE_BYTES = 2 << 20

_ROOM_BYTES = MAX_ATTACHMENT_BYTES - (2 << 20)
_READ_AT_ONCE_BYTES = 4 << 20
_MOST_SECRETS = 1000
_GUIDELINES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md")
_SCANNED = (None, "lock", "generated")
"""Nobody reads a lock file, but a secret in one has leaked all the same."""


def read_change(
    repository: Repository,
    span: Span,
    earlier: Earlier,
    description: str = "",
    excluded: Sequence[str] = (),
) -> Change:
    entries = repository.changes(span.base, span.head)
    paths = [version.path for entry in entries for version in entry.versions]
    attributes = repository.attributes(span.base, paths, *leaving_out.ATTRIBUTES.values())
    reasons = {entry: leaving_out.by_name(entry, excluded, attributes) for entry in entries}
    files: list[FileChange] = []
    secrets: list[Finding] = []
    room = _ROOM_BYTES - sum(len(path.encode()) + 3 for path in paths)
    for entry, contents in _contents(repository, [e for e in entries if reasons[e] in _SCANNED]):
        if not contents:
            reasons[entry] = reasons[entry] or _too_large(repository, entry)
            continue
        reasons[entry] = reasons[entry] or leaving_out.by_content(entry, *contents)
        old, new = map(text_of, contents)
        if reasons[entry] not in _SCANNED:
            continue
        masked = mask(new, found := find_secrets(new))
        if len(secrets) < _MOST_SECRETS:
            added = [
                each for each in found if each.certain and new[each.start : each.end] not in old
            ]
            secrets += _as_findings(entry.path, added, new, masked)
        if not reasons[entry] and (file := _file(repository, entry, earlier, old, masked)):
            if (size := len(file.model_dump_json(exclude={"text"}).encode())) > room:
                reasons[entry] = "size"
            else:
                files.append(file)
                room -= size
    left_out = defaultdict(list)
    for entry, reason in reasons.items():
        if reason:
            left_out[reason].append(entry.path)
    return Change(
        base=span.base,
        head=span.head,
        description=mask(description)[:20_000],
        messages=[mask(message)[:2000] for message in span.messages],
        guidelines=mask(_guidelines(repository, span.base))[:20_000],
        files=list(_with_texts_that_fit(files, room)),
        left_out=left_out,
        secrets=secrets[:_MOST_SECRETS],
        previous=earlier.case_id,
        earlier=earlier.carried(entries, files),
        dismissals=earlier.dismissals,
    )


def text_of(data: bytes) -> str:
    """Never as UTF-16: its mark before a script would hide lines that a shell still runs."""
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def split(text: str) -> list[str]:
    """As git counts lines, which `splitlines` does not."""
    return text.removesuffix("\n").split("\n") if text else []


def _contents(
    repository: Repository, entries: Sequence[Entry]
) -> Iterator[tuple[Entry, tuple[bytes, bytes] | None]]:
    """Each entry's old and new bytes, read a few megabytes at a time. None if it is too large."""
    sizes = repository.sizes(blob for entry in entries for blob in _blobs(entry))
    batches: list[list[Entry]] = [[]]
    used = 0
    for entry in entries:
        if (size := max(sizes[blob] for blob in _blobs(entry))) > MAX_FILE_BYTES:
            yield entry, None
            continue
        if (used := used + size) > _READ_AT_ONCE_BYTES:
            batches.append([])
            used = size
        batches[-1].append(entry)
    for batch in batches:
        read = repository.read(blob for entry in batch for blob in _blobs(entry))
        for entry in batch:
            old, new = (read.get(version.blob, b"") if version else b"" for version in entry)
            yield entry, (old, new)


def _blobs(entry: Entry) -> list[str]:
    return [version.blob for version in entry.versions if version.mode != SUBMODULE]


def _too_large(repository: Repository, entry: Entry) -> str:
    old, new = (
        repository.start_of(version.blob) if version and version.mode != SUBMODULE else b""
        for version in entry
    )
    return leaving_out.by_content(entry, old, new) or "size"


def _file(
    repository: Repository, entry: Entry, earlier: Earlier, old: str, new: str
) -> FileChange | None:
    """What is new in it since the earlier review, if it need be sent. `new` is masked already."""
    if (unread := earlier.unread(entry)) is None:
        wanted = earlier.has_finding_in(entry.path)
        return FileChange(path=entry.path, status="unchanged", text=new) if wanted else None
    before, after = unread
    if before != entry.old:
        old = text_of(repository.read([before.blob])[before.blob]) if before else ""
    old_lines, new_lines = split(mask(old)), split(new)
    if before and after and old_lines and new_lines:
        edits = repository.edits(before.blob, after.blob)
    else:
        edits = [Edit(range(len(old_lines)), range(len(new_lines)))] if old or new else []
    return FileChange(
        path=entry.path,
        old_path=before.path if before and before.path != entry.path else None,
        status="modified" if before and after else "added" if after else "deleted",
        note=_note(before, after),
        hunks=hunks_of(old_lines, new_lines, edits),
        text=new if before and after else None,
    )


def _note(old: Version | None, new: Version | None) -> str:
    if new and new.mode == LINK:
        return "a symbolic link, shown as the path that it names"
    return (
        f"mode changed from {old.mode} to {new.mode}"
        if old and new and old.mode != new.mode
        else ""
    )


def _with_texts_that_fit(files: Sequence[FileChange], room: int) -> Iterator[FileChange]:
    for file in files:
        if (size := len(file.model_dump_json(include={"text"}).encode())) > room:
            yield file.model_copy(update={"text": None})
        else:
            room -= size
            yield file


def _as_findings(path: str, added: Sequence[Secret], new: str, masked: str) -> Iterator[Finding]:
    """One for each, and one for all the lines of a private key."""
    lines = split(masked)
    taken: set[str] = set()
    last_line, last_kind = 0, ""
    for secret in added[: 10 * _MOST_SECRETS]:
        line = new.count("\n", 0, secret.start) + 1
        if not (secret.kind == last_kind == "Private Key" and line <= last_line + 1):
            finding = Finding(
                path=path,
                line=line,
                end_line=line,
                quote=lines[line - 1][:200],
                severity="high",
                title=f"A secret is added: {secret.kind}",
                detail="Revoke it, since it stays in the history. Keep the new one out of git.",
            )
            finding = with_id(finding, taken, salt=new[secret.start : secret.end])
            taken.add(finding.id)
            yield finding
        last_line, last_kind = line, secret.kind


def _guidelines(repository: Repository, base: str) -> str:
    files = repository.files(base, *_GUIDELINES)
    found = [files[name] for name in _GUIDELINES if name in files and files[name].mode != LINK]
    read = repository.read(version.blob for version in found)
    return "\n\n".join(text_of(data[:40_000]) for data in read.values())
