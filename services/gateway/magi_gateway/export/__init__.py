"""Results as files. A format is a head and a piece for each case, so it can be streamed."""

from collections.abc import AsyncIterable, AsyncIterator, Callable
from dataclasses import dataclass

from magi_gateway.export import markdown, spreadsheet
from magi_gateway.export.exported import Exported
from magi_shared.contract.history import ExportFormat


@dataclass(frozen=True)
class Format:
    media_type: str
    suffix: str
    piece: Callable[[Exported], str]
    head: str = ""
    between: str = ""
    tail: str = ""

    def one(self, result: Exported) -> str:
        # One case in JSON is its result, as everywhere else.
        return self.piece(result) + "\n" if self.tail else self.head + self.piece(result)

    async def many(self, results: AsyncIterable[Exported]) -> AsyncIterator[str]:
        yield self.head
        between = ""
        async for result in results:
            yield between + self.piece(result)
            between = self.between
        yield self.tail


FORMATS: dict[ExportFormat, Format] = {
    "json": Format(
        "application/json", "json", Exported.model_dump_json, '{"cases":[\n', ",\n", "\n]}\n"
    ),
    "csv": Format("text/csv", "csv", spreadsheet.row, spreadsheet.HEAD),
    "markdown": Format("text/markdown", "md", markdown.document, between="\n"),
}
