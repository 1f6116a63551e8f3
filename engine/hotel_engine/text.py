"""Decodes text files, and parses the TOML and JSON that users give us in bounded time and memory."""

import codecs
import json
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
"""Text copied from a web page often has this in place of a space."""
MAX_TOML_DEPTH: Final = 8
"""How many parts a dotted key may have, and how deep brackets may be nested."""
MAX_NUMBER_CHARS: Final = 100
_MAX_JSON_VALUES: Final = 2_200_000
_MAX_JSON_CONTAINERS_AND_KEYS: Final = 200_000
_MAX_QUOTED_CHARS: Final = 60
_KEY_PART: Final = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# A string's closing quote is optional, so that one without it is scanned only once.
_TOML_TOKEN: Final = "|".join(
    [
        rf"(?P<deep_key>(?:{_KEY_PART}[^\S\n]*+\.[^\S\n]*+){{{MAX_TOML_DEPTH}}})",
        r"(?P<word>[\w-]++)",
        r"(?P<opening>[\[{])",
        r"(?P<closing>[\]}])",
        r"#[^\n]*+",
        r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
        r"'''(?:[^']|'(?!''))*+'{0,5}",
        r'"(?:[^"\\\n]|\\.)*+"?',
        r"'[^'\n]*+'?",
    ]
)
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
    _check_toml_limits(text)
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


def _check_toml_limits(text: str) -> None:
    """Refuse what tomllib cannot read cheaply.

    Its memory grows with the square of a key's parts, it recurses into brackets, and it accepts numbers
    that are too long for Python to print.
    """
    depth = 0
    for token in re.finditer(_TOML_TOKEN, text):
        depth += (token.lastgroup == "opening") - (token.lastgroup == "closing")
        if token.lastgroup == "deep_key":
            problem = f"has a key of more than {MAX_TOML_DEPTH} parts"
        elif token.lastgroup == "word" and len(token[0]) > MAX_NUMBER_CHARS:
            problem = f"has a number or a key of more than {MAX_NUMBER_CHARS} characters"
        elif depth > MAX_TOML_DEPTH:
            problem = f"is nested too deeply: the limit is {MAX_TOML_DEPTH} brackets"
        else:
            continue
        line = text.count("\n", 0, token.start()) + 1
        raise ValueError(f"line {line} {problem}")


def parse_json(data: bytes) -> Any:
    """Raises `ValueError`. The limits leave room for the longest replay."""
    text = decode_text(data)
    # Parsed, `[[],[],...]` takes 25 times the memory of its text. Punctuation in strings counts too.
    if text.count(",") > _MAX_JSON_VALUES or sum(map(text.count, "[{:")) > _MAX_JSON_CONTAINERS_AND_KEYS:
        raise ValueError("it has too many values")
    try:
        return json.loads(text, parse_int=_parse_integer)
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None


def _parse_integer(digits: str) -> int:
    if len(digits) > MAX_NUMBER_CHARS:
        raise ValueError(f"it has a number of more than {MAX_NUMBER_CHARS} digits")
    return int(digits)
