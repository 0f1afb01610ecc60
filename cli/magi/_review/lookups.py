"""The answers to the seats' tools, from the reviewed commit, with secrets masked."""

from functools import cached_property

from pydantic import ValidationError

from magi._review.git import LINK, SUBMODULE, Repository, Version
from magi._review.leaving_out import is_binary
from magi._review.reading import MAX_FILE_BYTES, split, text_of
from magi_shared.contract.change import ReadFile, SearchCode
from magi_shared.contract.errors import Refusal, explain, quote
from magi_shared.redaction import mask

_MOST_LINES, _MOST_MATCHES, _MOST_FILES, _LINE_CHARS = 120, 30, 100, 200


class Lookups:
    def __init__(self, repository: Repository, head: str) -> None:
        self._repository, self._head = repository, head

    def answer(self, tool: str, arguments: object) -> str:
        """Raises a `Refusal`, in words for the model."""
        try:
            if tool == "read_file":
                return self._read(ReadFile.model_validate(arguments))
            if tool == "search_code":
                return self._search(SearchCode.model_validate(arguments))
        except ValidationError as error:
            raise Refusal("invalid_request", f"Bad arguments: {explain(error)}") from None
        raise Refusal("not_found", f"There is no tool {quote(tool)}")

    @cached_property
    def _files(self) -> dict[str, Version]:
        return self._repository.files(self._head)

    def _read(self, asked: ReadFile) -> str:
        path = asked.path.removeprefix("./").strip("/")
        if not (version := self._files.get(path)):
            return self._listing(path)
        lines = self._lines(version)
        shown = list(enumerate(lines, 1))[max(asked.line, 1) - 1 :][:_MOST_LINES]
        rows = [f"{number} |{text[:_LINE_CHARS]}" for number, text in shown]
        return "\n".join([*rows, f"[The file has {len(lines)} lines.]"])

    def _listing(self, path: str) -> str:
        folder = "" if path in ("", ".") else f"{path}/"
        inside = (name.removeprefix(folder) for name in self._files if name.startswith(folder))
        if not (names := sorted({"".join(name.partition("/")[:2]) for name in inside})):
            raise Refusal("not_found", f"The repository has no {quote(path)}")
        return "\n".join(names[:_MOST_LINES])

    def _search(self, asked: SearchCode) -> str:
        """Matches are taken from the masked text, so that no search can spell out a secret."""
        rows: list[str] = []
        wanted, paths = asked.text.lower(), self._repository.holding(asked.text, self._head)
        for path in paths[:_MOST_FILES]:
            try:
                lines = enumerate(self._lines(self._files[path]), 1)
            except Refusal:
                continue
            rows += [
                f"{path}:{n}: {t.strip()[:_LINE_CHARS]}" for n, t in lines if wanted in t.lower()
            ]
            if len(rows) > _MOST_MATCHES:
                return "\n".join([*rows[:_MOST_MATCHES], "[There are more. Search for more text.]"])
        return "\n".join(rows) or "Nothing matches."

    def _lines(self, version: Version) -> list[str]:
        blob = version.blob
        if version.mode in (LINK, SUBMODULE):
            raise Refusal("invalid_request", "It is a link or a submodule, which is not followed")
        if self._repository.sizes([blob])[blob] > MAX_FILE_BYTES:
            raise Refusal("too_large", "The file is too large to read")
        if is_binary(data := self._repository.read([blob])[blob]):
            raise Refusal("invalid_request", "The file is binary")
        return split(mask(text_of(data)))
