"""Decodes text files and parses TOML, with error messages for the usual editing mistakes."""

import codecs
import re
import tomllib
from typing import Any, Final

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
NO_BREAK_SPACE: Final = "\N{NO-BREAK SPACE}"
"""Text copied from a web page often has this in location of a space."""
_MAX_QUOTED_CHARS: Final = 60
_HINTS: Final = {
    r"^\s*```": "Remove the lines of backticks",
    r"=\s*[\u2018-\u201e]": 'Type straight quotes (") for the curly ones',
    r'=\s*"[^"]*\\': "Write / for each backslash",
    r"^\s*\w+\s*:": "Write = for the colon",
    r"^\s*\w+\s*=\s*\d+[,.' ]\d{3}\b": "Write the number with no separator",
    r"^\s*\w+\s*=\s*(?!true|false)[A-Za-z]": "Put the text in quotes",
}


def decode_text(data: bytes) -> str:
    """Decode UTF-8, or UTF-16 or UTF-32 with a byte-order mark, and normalise the line endings.

    Raises `ValueError`, which names the line. A legacy code page is not guessed, because a wrong guess
    would silently change names.
    """
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text. Save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(data: bytes) -> dict[str, Any]:
    """Raises `ValueError`, which quotes the line and suggests a fix if the mistake is a common one."""
    text = decode_text(data)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        text = text.replace(NO_BREAK_SPACE, " ")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        location = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")
        # Without a line number, the error is at the end of the text.
        line = lines[int(location[1]) - 1 if location else -1].strip()[:_MAX_QUOTED_CHARS]
        if not line:
            raise
        hint = next((f". {fix}" for pattern, fix in _HINTS.items() if re.search(pattern, line)), "")
        raise ValueError(f"{error} in {line!r}{hint}") from None
