"""Commands for a person to paste, into sh, PowerShell or cmd.exe. Never use these to start a program."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import PurePath
from typing import Final

# PowerShell splits a word such as -a.b in two.
_PLAIN: Final = re.compile(r"(?!-[^-].*[.:])[\w./:=+-]+")
# PowerShell also takes typographic quotes for quotes.
_SPECIAL_TO_POWERSHELL: Final = re.compile('[$`"\u201c-\u201e]')
_SPECIAL_TO_SH: Final = re.compile(r"!|\\\\|\\$")
_SINGLE_QUOTE: Final = re.compile("['\u2018-\u201b]")


def format_command(*words: str | PurePath) -> str:
    """Join the words of a command, with double quotes where needed, since all three shells read those.

    A few characters, such as $, have no common spelling. They are quoted for this system's usual shell.
    """
    return " ".join(_quote(word.as_posix() if isinstance(word, PurePath) else word) for word in words)


def format_variables(variables: Mapping[str, str]) -> dict[str, list[str]]:
    """The lines that set environment variables, by the name of the shell, as each has its own syntax."""
    pairs = variables.items()
    return {
        "sh": [f"export {name}={shlex.quote(value)}" for name, value in pairs],
        "PowerShell": [f"$env:{name} = {_quote_for_powershell(value)}" for name, value in pairs],
        "cmd.exe": [f'set "{name}={value}"' for name, value in pairs],
    }


def _quote(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if _SPECIAL_TO_POWERSHELL.search(word):
        return _quote_for_powershell(word) if _is_windows() else shlex.quote(word)
    if _SPECIAL_TO_SH.search(word) and not _is_windows():
        return shlex.quote(word)
    # A Windows program would read \" as a quote. Such a word is a folder, which may end in a slash instead.
    return '"' + re.sub(r"\\$", "/", word) + '"'


def _quote_for_powershell(word: str) -> str:
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"


def _is_windows() -> bool:
    return os.name == "nt"
