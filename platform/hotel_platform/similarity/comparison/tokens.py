"""Turning a source file into fingerprints that its names, comments, constants and layout do not affect."""

import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import Final
from zlib import crc32

import msgspec
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename

RUN_LENGTH: Final = 10
"""A fingerprint is the hash of this many consecutive tokens."""
LANGUAGES: Final = {
    ".py": "python",
    ".java": "java",
    ".rs": "rust",
    ".go": "go",
    **dict.fromkeys([".js", ".cjs", ".mjs"], "javascript"),
    **dict.fromkeys([".ts", ".cts", ".mts"], "typescript"),
    **dict.fromkeys([".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"], "cpp"),
}
HOUSE_BOTS: Final = "house bots"
EVALUATOR: Final = "evaluator"

_PIECE: Final = re.compile(r"[\w$]+|\S")
_ROLES: Final = {
    token.Comment: "comment",
    token.String.Doc: "comment",
    token.String: "string",
    token.Number: "number",
    token.Keyword.Type: "other",  # To the TypeScript lexer, that is any word after a colon.
    token.Keyword: "keyword",
    token.Operator.Word: "keyword",
}
# Formatters and linters add, remove and exchange these.
_OPTIONAL: Final = frozenset({*"(){}.,;:\\", "const", "final", "let", "var"})
# No run crosses one of these, so the order of definitions does not matter.
_DEFINITIONS: Final = frozenset({"class", "def", "fn", "func", "function", "impl", "import", "static"})
_IMPORTS: Final = {
    HOUSE_BOTS: re.compile(
        r"\bhotel_bot(\.house\b|[ \t]+import\b[\w \t,]{0,200}(\([\w\s,]{0,400})?\bhouse\b)"
    ),
    EVALUATOR: re.compile(r"\bhotel_evaluator\b|(?i:engine(\(\))?\s*(\.|->)\s*evaluate\s*\()|@evaluate\b"),
}


class FilePrints(msgspec.Struct, array_like=True):
    """The three lists have an item for each run of tokens. Lines count from 1."""

    hashes: list[int] = []
    first_lines: list[int] = []
    last_lines: list[int] = []
    imports: list[str] = []
    """Which of `HOUSE_BOTS` and `EVALUATOR` it imports or calls."""


def get_suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def fingerprint_file(path: str, text: str, api_names: Container[str]) -> FilePrints:
    """Some texts make a lexer very slow, so only `reader` calls this on users' files."""
    lexer = _find_lexer(get_suffix(path))
    if lexer is None:
        return FilePrints()
    lexed = list(lexer.get_tokens(text))
    code = "".join(value for kind, value in lexed if _classify(kind) != "comment")
    prints = FilePrints(imports=[name for name, pattern in _IMPORTS.items() if pattern.search(code)])
    words: list[str] = []
    lines: list[int] = []
    for word, line in _normalize(lexed, api_names):
        if word in _DEFINITIONS:
            words, lines = [], []
        words.append(word)
        lines.append(line)
        if len(words) >= RUN_LENGTH:
            prints.hashes.append(crc32(" ".join(words[-RUN_LENGTH:]).encode()))
            prints.first_lines.append(lines[-RUN_LENGTH])
            prints.last_lines.append(line)
    return prints


def _normalize(
    lexed: list[tuple[token._TokenType, str]], api_names: Container[str]
) -> Iterator[tuple[str, int]]:
    """Yield each token and its line. A name is kept only if it is ours, since its user cannot change it."""
    line, previous, owner = 1, "", ""
    for kind, value in lexed:
        role = _classify(kind)
        if role == "number":
            yield "0", line
        elif role not in ("comment", "string") and not value.isspace():
            # Lexers join and split tokens according to the layout, so they are split again here.
            for piece in _PIECE.findall(value):
                is_name = piece[0].isalpha() or piece[0] in "_$"
                if is_name and (previous == "." or previous == owner == ":"):
                    is_ours = piece in api_names and owner not in ("self", "this")
                    yield f".{piece}" if is_ours else ".name", line
                elif piece[0].isdigit():
                    yield "0", line
                elif piece not in _OPTIONAL:
                    yield "name" if is_name and role != "keyword" else piece, line
                previous, owner = piece, previous
        line += value.count("\n")


@cache
def _classify(kind: token._TokenType) -> str:
    return next((role for parent, role in _ROLES.items() if token.is_token_subtype(kind, parent)), "other")


@cache
def _find_lexer(suffix: str) -> Lexer | None:
    name = LANGUAGES.get(suffix)
    found = find_lexer_class_by_name(name) if name else find_lexer_class_for_filename(f"bot{suffix}")
    return found(stripnl=False) if found else None
