"""Results as files. A format is a head and a piece for each case, so it can be streamed."""

from collections.abc import AsyncIterable, AsyncIterator, Callable
from dataclasses import dataclass

from magi_gateway.export import markdown, spreadsheet
from magi_shared.contract.history import ExportFormat
from magi_shared.contract.result import Result


@dataclass(frozen=True)
class Format:
    media_type: str
    suffix: str
    piece: Callable[[Result], str]
    head: str = ""
    between: str = ""
    log_reader: str = ""

    def one(self, result: Result) -> str:
        # One case in JSON is its result, as everywhere else.
        return self.piece(result) + "\n" if self.log_reader else self.head + self.piece(result)

    async def many(self, results: AsyncIterable[Result]) -> AsyncIterator[str]:
        yield self.head
        between = ""
        async for result in results:
            yield between + self.piece(result)
            between = self.between
        yield self.log_reader


FORMATS: dict[ExportFormat, Format] = {
    "json": Format(
        "application/json", "json", Result.model_dump_json, '{"cases":[\n', ",\n", "\n]}\n"
    ),
    "csv": Format("text/csv", "csv", spreadsheet.row, spreadsheet.HEAD),
    "markdown": Format("text/markdown", "md", markdown.document, between="\n"),
}
