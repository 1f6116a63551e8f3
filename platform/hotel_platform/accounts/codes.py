"""Codes that people copy by eye, from a slide or a slip of paper."""

import secrets

_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # Without those that are taken for each other.
_GROUP = 4


def new_code(length: int) -> str:
    return read_code("".join(secrets.choice(_LETTERS) for _ in range(length)))


def read_code(typed: str) -> str:
    """The code as it was made, whatever its case, spaces and dashes."""
    letters = "".join(letter for letter in typed.upper() if letter.isascii() and letter.isalnum())
    return "-".join(letters[start : start + _GROUP] for start in range(0, len(letters), _GROUP))
