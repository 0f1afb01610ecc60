"""A user's bytes as text. A byte order mark settles the encoding, and nothing is guessed."""

from collections.abc import Generator, Iterable, Iterator
from io import IncrementalNewlineDecoder

import webencodings

# Names that Python and Windows use, and the Encoding Standard does not.
_LABELS = {
    "cp932": "shift_jis",
    "cp936": "gbk",
    "cp949": "euc-kr",
    "cp950": "big5",
    "latin-1": "latin1",
}
_EXAMPLES = "such as cp1252 (Western Europe) or shift_jis (Japanese)"


class Undecodable(ValueError):
    """Its words follow the name of the file."""


def decode(data: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """With no `encoding` it is UTF-8, and the user is not told to name another."""
    return "".join(_decoded([data], encoding, errors))


def decode_lines(pieces: Iterable[bytes], encoding: str, longest: int) -> Generator[str]:
    """Any line ending becomes a line feed. A line over `longest` may come in parts."""
    endings, rest = IncrementalNewlineDecoder(None, translate=True), ""
    for text in _decoded(pieces, encoding, "strict"):
        *whole, rest = (rest + endings.decode(text)).split("\n")
        yield from (f"{line}\n" for line in whole)
        if len(rest) > longest:
            yield rest
            rest = ""
    if rest := rest + endings.decode("", final=True):
        yield rest


def _decoded(pieces: Iterable[bytes], encoding: str | None, errors: str) -> Iterator[str]:
    label = "utf-8" if encoding is None else encoding.strip().lower()
    if not (label.isascii() and (named := webencodings.lookup(_LABELS.get(label, label)))):
        raise Undecodable(f"there is no encoding {label[:40]!r}. Name one {_EXAMPLES}")
    decoder = webencodings.IncrementalDecoder(named, errors)
    endings, line = IncrementalNewlineDecoder(None, translate=True), 1
    try:
        for piece in pieces:
            yield (text := decoder.decode(piece))
            line += endings.decode(text).count("\n")
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line += endings.decode(before, final=True).count("\n")
        remedy = f", or name its encoding with --encoding, {_EXAMPLES}" if encoding else ""
        message = f"line {line} is not {decoder.encoding.name.upper()} text. Save it as UTF-8"
        raise Undecodable(message + remedy) from None
