"""Typed reading of parsed TOML and JSON, with errors that name the key."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NoReturn, TypeVar

from hotel_engine.errors import HotelError

Choice = TypeVar("Choice", bound=StrEnum)


class _ShortRepr(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python raises an error instead of printing a number of thousands of digits.
        return super().repr_int(x, level) if x.bit_length() < 1000 else "a number of hundreds of digits"


_quote = _ShortRepr().repr


class Field:
    """A value in a document, and the path that leads to it."""

    def __init__(self, value: object, error: type[HotelError], path: str = "") -> None:
        self.value = value
        self.path = path
        self._error = error

    def fail(self, message: str) -> NoReturn:
        raise self._error(f"{self.path or 'The top level'} {message}.")

    def expected(self, description: str) -> NoReturn:
        self.fail(f"must be {description}, not {_quote(self.value)}")

    def table(self) -> Mapping[str, object]:
        if not isinstance(self.value, (dict, Mapping)):  # The check for `dict` is much faster.
            self.expected("a table of keys and values")
        return self.value

    def _child(self, key: str) -> "Field":
        return Field(self.table().get(key), self._error, f"{self.path}.{key}" if self.path else key)

    def __getitem__(self, key: str) -> "Field":
        child = self._child(key)
        if child.value is None:
            child.fail("is missing")
        return child

    def get(self, key: str) -> "Field | None":
        child = self._child(key)
        return None if child.value is None else child

    def allow_only(self, keys: Iterable[str]) -> None:
        """Reject any other key, so that a misspelt optional key is not silently ignored."""
        known = list(keys)
        for key in self.table():
            if key not in known:
                self.fail(f"has the unknown key {_quote(key)}. Its keys are: {', '.join(known)}")

    def items(self, minimum: int, maximum: int, *, first: int = 0) -> list["Field"]:
        """Return the entries of a list. Error messages number them from `first`."""
        return list(self.iter_items(minimum, maximum, first=first))

    def iter_items(self, minimum: int, maximum: int, *, first: int = 0) -> Iterator["Field"]:
        """Like `items`, for a list that may be long."""
        if not isinstance(self.value, list | tuple):
            self.expected("a list")
        if not minimum <= len(self.value) <= maximum:
            size = f"{minimum}" if minimum == maximum else f"{minimum} to {maximum:,}"
            self.fail(f"must have {size} entries, not {len(self.value):,}")
        return (Field(item, self._error, f"{self.path}[{n}]") for n, item in enumerate(self.value, first))

    def integer(self, minimum: int, maximum: int) -> int:
        value = self.value
        if isinstance(value, bool) or not isinstance(value, int) or not minimum <= value <= maximum:
            self.expected(f"a whole number from {minimum:,} to {maximum:,}")
        return value

    def number(self, minimum: float, maximum: float) -> float:
        value = self.value
        if isinstance(value, bool) or not isinstance(value, int | float) or not minimum <= value <= maximum:
            self.expected(f"a number from {minimum:,} to {maximum:,}")
        return float(value)

    def text(self, max_length: int) -> str:
        if not isinstance(self.value, str) or not 1 <= len(self.value) <= max_length:
            self.expected(f"text of 1 to {max_length} characters")
        return self.value

    def choice(self, options: type[Choice]) -> Choice:
        if not isinstance(self.value, str) or self.value not in list(options):
            self.expected("one of " + ", ".join(f'"{option}"' for option in options))
        return options(self.value)
