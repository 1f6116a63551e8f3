"""Rulesets in TOML: the ones that ship with the engine, and a user's own."""

import os
from functools import cache
from pathlib import Path
from typing import Final

from hotel_engine.errors import RulesetError
from hotel_engine.ruleset import Ruleset
from hotel_engine.ruleset_format import ruleset_from_dict, ruleset_to_dict
from hotel_engine.text import parse_toml

BUILT_IN_RULESETS: Final = ("classic", "le-grand", "eyes-open")
MAX_RULESET_BYTES: Final = 128 * 1024


def load_ruleset(name_or_path: str | os.PathLike[str] = "classic") -> Ruleset:
    """A built-in ruleset by name, or the one in a TOML file. Raises `RulesetError`."""
    if isinstance(name_or_path, str) and name_or_path in BUILT_IN_RULESETS:
        return _load_built_in(name_or_path)
    path = Path(name_or_path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_RULESET_BYTES + 1)
    except FileNotFoundError:
        raise RulesetError(
            f"There is no ruleset {path}. Name a TOML file, or one of: {', '.join(BUILT_IN_RULESETS)}."
        ) from None
    except OSError as error:
        raise RulesetError(f"Cannot read the ruleset {path}: {error.strerror}.") from None
    try:
        return parse_ruleset(data)
    except RulesetError as error:
        raise RulesetError(f"{path}: {error}") from None


def parse_ruleset(data: bytes) -> Ruleset:
    """The ruleset in the bytes of a TOML file. With `extends = NAME`, its keys override a built-in one."""
    if len(data) > MAX_RULESET_BYTES:
        raise RulesetError(f"A ruleset file may have {MAX_RULESET_BYTES // 1024} KiB at most.")
    try:
        keys = parse_toml(data)
    except ValueError as error:
        raise RulesetError(f"Not valid TOML: {error}.") from None
    base = keys.pop("extends", None)
    if base is None:
        return ruleset_from_dict(keys)
    if base not in BUILT_IN_RULESETS:
        raise RulesetError(f"extends must be one of: {', '.join(BUILT_IN_RULESETS)}.")
    inherited = ruleset_to_dict(_load_built_in(base))
    # The name is not inherited, so that a changed ruleset cannot be mistaken for its base.
    del inherited["name"]
    return ruleset_from_dict(inherited | keys)


@cache
def _load_built_in(name: str) -> Ruleset:
    return parse_ruleset((Path(__file__).parent / "rulesets" / f"{name}.toml").read_bytes())
