"""Cleaning the text of a roster's cells, and recognising what kind of value one holds."""

import re
import unicodedata

_TERMINAL_CODE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)|\x1b\([AB0]")
# Spreadsheets and Brightspace wrap an id to keep its leading zeros. Other programs write it as a float.
_WRAPPED_ID = re.compile(r'="(.*)"|\'(\d+)|#(.*)|(\d+)[.,]00?')
_ADDRESS = re.compile(r"[^\s@]+@[^\s@.]+\.[^\s@]+")
_AROUND_ADDRESS = re.compile(r"[\s<>(),;]+")
_NO_NAME = {"-", "\u2013", "\u2014", "n/a", "#n/a"}
_NO_IDENTIFIER = {*_NO_NAME, "null"}


def remove_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text)


def clean_text(text: str) -> str:
    """Return one line of printable text, with single spaces."""
    spaced = " ".join(unicodedata.normalize("NFC", remove_terminal_codes(text)).split())
    if spaced.isprintable():
        return spaced
    # The joiners are part of the spelling in Persian and Indic scripts.
    return " ".join("".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d").split())


def clean_name(cell: str) -> str:
    """Null is a surname, so it is kept."""
    name = cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
    return "" if name.lower() in _NO_NAME else name


def clean_identifier(cell: str) -> str:
    """Return an id, username or address without what a spreadsheet or an export has put around it."""
    if cell.lower() in _NO_IDENTIFIER:
        return ""
    wrapped = _WRAPPED_ID.fullmatch(cell)
    return "".join(filter(None, wrapped.groups())) if wrapped else cell.removeprefix("mailto:")


def is_address(cell: str) -> bool:
    return _ADDRESS.fullmatch(cell) is not None


def find_address(cell: str) -> str:
    """Return the first address in a cell such as "Ada <ada@example.edu>", or an empty string."""
    return next(filter(is_address, _AROUND_ADDRESS.split(cell)), "")


def is_number(cell: str) -> bool:
    """Whether it has the look of a student number, such as 1001 or s1234567."""
    return " " not in cell and (cell.isdigit() or sum(map(str.isdigit, cell)) >= 5)


def fold_words(text: str) -> list[str]:
    """The words of a name or heading, without capitals, accents or punctuation."""
    words = unicodedata.normalize("NFKD", text.casefold()).replace(",", " ").split()
    return list(filter(None, ("".join(filter(str.isalnum, word)) for word in words)))
