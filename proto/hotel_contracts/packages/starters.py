"""Finds the files that start a bot when they are run, by following their calls to the SDK's `run`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

from hotel_contracts.packages.scanning import (
    PYTHON_IMPORT,
    STRING,
    SourceScan,
    find_reachable,
    is_python,
    list_python_imports,
)

ADDRESS_VARIABLE: Final = "HOTEL_REFEREE"
"""A bot that has no SDK must read this variable."""

_Name = tuple[str, str]
"""A file, and a name at its top level."""
_ON_IMPORT: Final = "<import>"
_ON_RUN: Final = "<run>"
_DECORATED: Final = "<decorated>"
"""The functions that a command-line library may call."""
_WHOLE_MODULE: Final = ""
_ANY_FILE: Final = "*"
"""Where a name comes from that may have been imported with a star."""
_STARTS_A_BOT: Final = ("", "<bot>")
_STARTS_A_PROGRAM: Final = ("", "<program>")
_MAX_ORIGINS: Final = 4

_PYTHON_STARTS: Final = re.compile(
    rf"hotel_bot\.(run|client\.play)\b|.*\b({ADDRESS_VARIABLE}|ADDRESS_VARIABLE)$"
)
_PYTHON_DELEGATES: Final = re.compile(
    r"(runpy|subprocess|ctypes)\.|importlib\.(import_module|util)|os\.(exec|spawn|system)"
    r"|(exec|eval|__import__|hotel_bot)$"
)
_STATEMENT_START: Final = re.compile(r"^(?=[^\s)\]}]|\Z)", re.MULTILINE)
_MAIN_GUARD: Final = re.compile(r"if\b.{0,20}__name__")
_DEFINITION: Final = re.compile(r"(?:async +)?(def|class) +(\w+)")
_DOTTED_NAME: Final = re.compile(r"(?<![\w.])[^\W\d][\w.]{0,200}")

_SDK: Final = re.compile(r"hotel-bot|\bhotel\.h\b")
_RUN: Final = re.compile(
    r"hotel::run\b|\.run;"
    # A call that is no definition, an alias, or a value, as in the `(0, sdk.run)(Bot)` of a bundler.
    r"|(?<!this\.)\brun(\s*\((?!\s*\)|[^()]{0,200}\)\s*\{)|: *\w| as |\))"
)
_DELEGATES: Final = re.compile(
    r"child_process|\b(exec[lv]\w{0,2}|system|eval)\(|\b(require|import)\(([^\"']|[^()+]{0,200}\+)"
)
_MAIN: Final = re.compile(r"\b(int|int32_t|signed|auto)\s+main\s*\(")
_EXPORT: Final = re.compile(r"\bmodule\.exports\b|^exports?\b", re.MULTILINE)
_TOP_LEVEL_CALL: Final = re.compile(r"(^|;)(await |void |if\b|try\b|[(!]|[\w.$]+\()", re.MULTILINE)


@dataclass(frozen=True)
class Starters:
    certain: set[str]
    possible: set[str]
    """These too, and the files that run code which cannot be followed, such as another program."""


def find_starters(scan: SourceScan) -> Starters:
    python, others = _find_in_python(scan), _find_in_other_languages(scan)
    return Starters(python.certain | others.certain, python.possible | others.possible)


def _find_in_python(scan: SourceScan) -> Starters:
    users: defaultdict[_Name, set[_Name]] = defaultdict(set)
    for path in filter(is_python, scan.code):
        for user, used in _list_uses(scan, path):
            users[used].add(user)

    def find_files_that_use(*names: _Name) -> set[str]:
        return {path for path, name in find_reachable(names, users) if name == _ON_RUN}

    starts = _STARTS_A_BOT, (_ANY_FILE, "run")
    certain = find_files_that_use(*starts)
    for user, used in list(_guess_uses(users)):
        users[used].add(user)
    return Starters(certain, find_files_that_use(*starts, _STARTS_A_PROGRAM))


def _guess_uses(users: Mapping[_Name, set[_Name]]) -> Iterator[tuple[_Name, _Name]]:
    """Yield the uses that the source allows, but does not show."""
    for path, name in users:
        if name == _DECORATED:
            yield (path, _ON_IMPORT), (path, name)
        elif path != _ANY_FILE:
            yield (path, _WHOLE_MODULE), (path, name)
            if (path, "*") in users and (_ANY_FILE, name) not in users[path, name]:
                yield (path, name), (_ANY_FILE, name)


def _list_uses(scan: SourceScan, path: str) -> Iterator[tuple[_Name, _Name]]:
    """Yield each function, class or top-level part of a Python file, with each name that it uses."""
    code = re.sub(
        STRING, lambda text: ADDRESS_VARIABLE * (text[0][1:-1] == ADDRESS_VARIABLE), scan.code[path]
    )
    # Branches and functions may each import a different thing under one name.
    imported: defaultdict[str, list[str]] = defaultdict(list)
    for dotted, alias in dict.fromkeys(list_python_imports(code)):
        imported[alias].append(dotted)
    statements = _STATEMENT_START.split(code)
    defined = {found[2] for text in statements if (found := _DEFINITION.match(text))}

    def resolve(name: str) -> Iterator[_Name]:
        head, dot, rest = name.partition(".")
        if head in defined:
            yield path, head
            if head not in imported:
                return
        for origin in imported.get(head, [head])[:_MAX_ORIGINS]:
            dotted = origin + dot + rest
            if _PYTHON_STARTS.match(dotted):
                yield _STARTS_A_BOT
            elif _PYTHON_DELEGATES.match(dotted):
                yield _STARTS_A_PROGRAM
            elif head in imported or name.rpartition(".")[0] in imported:
                yield from scan.find_python_modules(dotted, path)
            elif "*" in imported:
                yield _ANY_FILE, head

    yield (path, _ON_RUN), (path, _ON_IMPORT)
    yield (path, _ON_RUN), (path, _DECORATED)
    for name in sorted(defined | imported.keys()):
        yield (_ANY_FILE, name), (path, name)
        yield from (((path, name), used) for used in resolve(name))
    for before, text in zip(["", *statements], statements, strict=False):
        user = path, _ON_RUN if _MAIN_GUARD.match(text) else _ON_IMPORT
        if definition := _DEFINITION.match(text):
            user = path, definition[2]
            if definition[1] == "def" and before.startswith("@"):
                yield (path, _DECORATED), user
        for dotted, _ in list_python_imports(text):
            yield from ((user, (module, _ON_IMPORT)) for module, _ in scan.find_python_modules(dotted, path))
        for name in dict.fromkeys(_DOTTED_NAME.findall(PYTHON_IMPORT.sub("", text))):
            yield from ((user, used) for used in resolve(name))


def _find_in_other_languages(scan: SourceScan) -> Starters:
    """JavaScript and C++ are followed from file to file, and not from function to function."""
    code = {path: text for path, text in scan.code.items() if not is_python(path)}
    programs = {path for path, text in code.items() if _is_program(path, text)}
    with_sdk = scan.find_importers(path for path, text in code.items() if _SDK.search(text))
    callers = {
        path
        for path, text in code.items()
        if ADDRESS_VARIABLE in text or (path in with_sdk and _RUN.search(text))
    }
    delegators = {path for path, text in code.items() if _DELEGATES.search(text)}
    helpers = callers - programs
    # C++ links a helper that no file includes. The programs that share a header with it use it.
    linked = {path for path in helpers if not _is_javascript(path) and "hotel::run" in code[path]}
    certain = programs & (callers | scan.find_importers(helpers | scan.find_imported(*linked)))
    scripts = set(filter(_is_javascript, code))
    possible = (programs | scripts) & scan.find_importers(callers | delegators)
    return Starters(certain, certain | possible | (programs - scripts if linked else set()))


def _is_javascript(path: str) -> bool:
    return path.lower().endswith("js")


def _is_program(path: str, code: str) -> bool:
    if _is_javascript(path):
        return not _EXPORT.search(code) or bool(_TOP_LEVEL_CALL.search(code))
    return bool(_MAIN.search(code))
