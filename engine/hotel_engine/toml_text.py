"""TOML as people type and paste it."""

import re
import tomllib
from typing import Any, Final

from hotel_engine.text import decode_text

PASTED_SPACE: Final = "\N{NO-BREAK SPACE}"
"""What a line that was copied from a web page may have for a space."""
_SHOWN_LETTERS: Final = 60
_SLIPS: Final = {
    r"^\s*```": "Remove the lines of backticks",
    r"=\s*[\u2018-\u201e]": 'Type straight quotes (") for the curly ones',
    r'=\s*"[^"]*\\': "Write / for each backslash",
    r"^\s*\w+\s*:": "Write = for the colon",
    r"^\s*\w+\s*=\s*\d+[,.' ]\d{3}\b": "Write the number with no separator",
    r"^\s*\w+\s*=\s*(?!true|false)[A-Za-z]": "Put the text in quotes",
}


def parse_toml(data: bytes) -> dict[str, Any]:
    """Raises `ValueError` that shows the line, and its way out if the slip is a common one."""
    text = decode_text(data)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        text = text.replace(PASTED_SPACE, " ")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")
        # Without a place, the error is at the end of the text.
        line = lines[int(place[1]) - 1 if place else -1].strip()[:_SHOWN_LETTERS]
        if not line:
            raise
        slip = next((f". {cure}" for pattern, cure in _SLIPS.items() if re.search(pattern, line)), "")
        raise ValueError(f"{error} in {line!r}{slip}") from None
