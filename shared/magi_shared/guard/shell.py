"""Every simple command in a shell script, with its redirections and the folders it may run in.

tree-sitter's grammar is made for editors, and forgives much: it joins some lines that bash does
not, ends a here-document early, and binds `|` more loosely than `&&` after a redirection. So only
its tokens are trusted, and every byte of the script must be a token or plain space between two.
Anything else is a doubt, and a script with a doubt is never allowed.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from magi_shared.guard.words import SUBSTITUTED, Word, read_word

MOST_BYTES = 100_000
_MOST_DEPTH = 8
_MOST_FOLDERS = 16

_STRUCTURE = {
    *("program", "list", "pipeline", "subshell", "redirected_statement", "command", "command_name"),
    *("file_redirect", "herestring_redirect", "heredoc_redirect"),
}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_WORDS = _SUBSTITUTIONS | {
    *("word", "number", "string", "raw_string", "concatenation", "file_descriptor", "=="),
    *("heredoc_start", "simple_expansion", "expansion", "ansi_c_string"),
}
_SEPARATORS = {";", "&&", "||", "|", "|&", "(", ")"}
_WRITING = {">", ">>", ">|", "&>", "&>>"}
_REDIRECTIONS = _WRITING | {"<", ">&", "<<", "<<-", "<<<"}
_DELIMITER = re.compile(r"""(['"]?)([\w.-]+)\1""")


class Redirect(NamedTuple):
    access: Literal["read", "write"]
    target: Word


class Command(NamedTuple):
    words: tuple[Word, ...]
    redirects: tuple[Redirect, ...]
    folders: tuple[str, ...]
    """Relative to where the script starts. There are several after a `cd` that may have failed."""

    @property
    def texts(self) -> list[str]:
        return [word.text.replace(SUBSTITUTED, "$(…)") for word in self.words]


class Parsed(NamedTuple):
    commands: list[Command]
    doubts: list[str]


class _Heredoc(NamedTuple):
    delimiter: bytes
    is_quoted: bool
    strips_tabs: bool


def parse(text: str) -> Parsed:
    source, script = text.encode(errors="surrogatepass"), Parsed([], [])
    if len(source) > MOST_BYTES or SUBSTITUTED in text:
        return Parsed([], [f"it is over {MOST_BYTES:,} bytes, or is not text"])
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    if root.has_error:
        script.doubts.append("it does not parse")
    _Reader(source, script, folders=("",), depth=0).read([root], 0, len(source))
    return script


class _Reader:
    """Reads a script, or a substitution in one, from left to right."""

    def __init__(self, source: bytes, script: Parsed, folders: tuple[str, ...], depth: int) -> None:
        self.source, self.script, self.depth = source, script, depth
        self.here = self.visited = folders
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []
        self.separator = ";"
        """The one before the command that is being read."""
        self.redirection = ""
        """The operator whose target comes next."""
        self.heredoc: _Heredoc | None = None

    def read(self, nodes: list[Node], start: int, end: int) -> None:
        place, after_word = start, False
        for token in self._tokens(nodes):
            if token.type == "heredoc_end":
                self._end_heredoc(place, token.end_byte)
            else:
                touches = not self._space(place, token.start_byte) and place > start
                self._take(token, touches_word=touches and after_word, touches=touches)
            place, after_word = token.end_byte, token.type in _WORDS
        self._space(place, end)
        self._end_command(";")
        if self.heredoc:
            self._doubt("a here-document with no end")

    def _tokens(self, nodes: list[Node]) -> Iterator[Node]:
        unread = nodes[::-1]
        while unread:
            node = unread.pop()
            if node.type in ("heredoc_body", "variable_assignment"):
                if node.type == "variable_assignment":
                    self._doubt("setting a variable")
                self._read_substitutions(node)
            elif node.type in _WORDS or not (node.children or node.type in _STRUCTURE):
                yield node
            else:
                if node.type not in _STRUCTURE:
                    self._doubt(f"the shell's {node.type.replace('_', ' ').lower()}")
                unread += node.children[::-1]

    def _space(self, start: int, end: int) -> bytes:
        space = self.source[start:end].replace(b"\\\n", b"")
        # What was passed over for another doubt is no second one.
        if (space.strip(b" \t\n") or start > end) and not self.script.doubts:
            self._doubt("text between its words")
        if b"\n" in space:
            if self.heredoc:
                self._doubt("a line break before a here-document")
            if self.words or self.redirects or self.separator == ")":
                self._end_command(";")
        return space

    def _take(self, token: Node, *, touches_word: bool, touches: bool) -> None:
        written = self._text(token.start_byte, token.end_byte)
        if token.type in _WORDS:
            if touches_word:
                self._doubt("a word that is split in two")
            self._word(token, written)
        elif token.type == "comment":
            if touches or self.depth:
                self._doubt("a comment in this place")
        elif written in _REDIRECTIONS and not self.redirection:
            if touches_word and self.words and self.words[-1].text.isdecimal():
                self._drop_descriptor(token)
            self.redirection = written
        else:
            if written not in _SEPARATORS or (written == "(" and (self.words or touches)):
                self._doubt(f"{written!r} in this place")
            self._end_command(written)

    def _drop_descriptor(self, operator: Node) -> None:
        """The 2 of `2>`, which is no argument."""
        before = self.source[max(operator.start_byte - 2, 0) : operator.start_byte + 1]
        if not re.fullmatch(rb"\s(0<|[12]>)", before):
            self._doubt("this file descriptor")
        self.words.pop()

    def _word(self, token: Node, written: str) -> None:
        redirection, self.redirection = self.redirection, ""
        if redirection in ("<<", "<<-"):
            if self.heredoc or self.depth or not (named := _DELIMITER.fullmatch(written)):
                self._doubt("this kind of here-document")
            else:
                self.heredoc = _Heredoc(named[2].encode(), bool(named[1]), redirection == "<<-")
            return
        word = self._value(token, written)
        if not redirection:
            self.words.append(word)
        elif redirection == ">&":
            if written not in ("1", "2"):
                self._doubt(f">&{written}")
        elif redirection != "<<<":
            self.redirects.append(Redirect("write" if redirection in _WRITING else "read", word))

    def _value(self, token: Node, written: str) -> Word:
        pieces, place = [], token.start_byte
        for inner in self._read_substitutions(token):
            pieces.append(self._text(place, inner.start_byte))
            place = inner.end_byte
        if token.type == "process_substitution" and written.startswith("<("):
            return Word("/dev/stdin")
        rest = self._text(place, token.end_byte)
        if word := read_word(SUBSTITUTED.join([*pieces, rest])):
            return word
        self._doubt(f"the word {written[:60]}")
        return Word(written, is_known=False)

    def _read_substitutions(self, word: Node) -> list[Node]:
        found, unread = [], [word]
        while unread:
            if (node := unread.pop()).type in _SUBSTITUTIONS:
                found.append(node)
                self._read_substitution(node)
            else:
                unread += node.children[::-1]
        return found

    def _read_substitution(self, node: Node) -> None:
        if self.depth >= _MOST_DEPTH:
            return self._doubt("nesting this deep")
        if not re.match(rb"[$<]\([^(]", self.source[node.start_byte : node.start_byte + 3]):
            self._doubt("this kind of substitution")
        opening, *inside, closing = node.children
        inner = _Reader(self.source, self.script, self.here, self.depth + 1)
        return inner.read(inside, opening.end_byte, closing.start_byte)

    def _end_heredoc(self, start: int, end: int) -> None:
        """The parser's end of it must be the first line that bash would take for the end."""
        heredoc, self.heredoc = self.heredoc, None
        opening, _, body = self.source[start:end].partition(b"\n")
        strips = b"\t" if heredoc and heredoc.strips_tabs else b""
        *lines, last = (line.lstrip(strips) for line in body.split(b"\n"))
        if not heredoc or opening.strip(b" \t") or self.source[end : end + 1].strip(b"\n"):
            self._doubt("this kind of here-document")
        elif last != heredoc.delimiter or last in lines:
            self._doubt("the end of a here-document")
        elif not heredoc.is_quoted and re.search(rb"[$`]|\\\n", body):
            self._doubt("expansion in a here-document")

    def _end_command(self, separator: str) -> None:
        if self.redirection:
            self._doubt(f"{self.redirection} with no target")
        if self.words or self.redirects:
            command = Command(tuple(self.words), tuple(self.redirects), self.here)
            self.script.commands.append(command)
        if self.words and self.words[0].text == "cd":
            self._change_folder(self.words[1:])
            # Only `&&` shows that it worked, and only if it was sure to run, and in this shell.
            if separator != "&&" or self.separator in ("||", "|", "|&"):
                self.here = self.visited
        elif separator not in ("&&", "|", "|&", "("):
            self.here = self.visited
        self.words, self.redirects, self.redirection, self.separator = [], [], "", separator

    def _change_folder(self, operands: list[Word]) -> None:
        to = operands[0].text if operands else ""
        if operands != [Word(to)] or to[:1] in "-+" or len(self.visited) > _MOST_FOLDERS:
            self._doubt("where this cd leads")
        else:
            self.here = tuple(posixpath.join(folder, to) for folder in self.here)
            self.visited = tuple(dict.fromkeys((*self.visited, *self.here)))

    def _text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def _doubt(self, what: str) -> None:
        self.script.doubts.append(f"the rules do not follow {what}")
