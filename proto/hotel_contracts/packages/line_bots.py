"""Recognises a bot that speaks the line protocol, and chooses its entry."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Final

from hotel_contracts.packages.entry_choice import Candidate, drop_tests, make_ambiguity_error, outranks
from hotel_contracts.packages.scanning import Files, SourceScan
from hotel_contracts.packages.starters import ADDRESS_VARIABLE, find_starters
from hotel_contracts.packages.text import is_source, normalize_text
from hotel_contracts.runtimes import Runtime, detect_runtime

_READY: Final = b"@ready"
_READY_IN_SOURCE: Final = re.compile(rb"""@ready(?:(?<=["'`\\]@ready)|(?<=echo @ready))""")
_GRPC_SIGN: Final = re.compile(rb"HOTEL_REFEREE|hotel[-_](bot|proto)|hotel\.h")
_OTHER_USERS: Final = {".h": "cpp", ".hh": "cpp", ".hpp": "cpp", ".js": "typescript", ".mjs": "typescript"}
"""The language that may use a kit with this suffix, although the kit is no entry of that language."""
_NOT_THE_BOT: Final = re.compile(
    r"(^|/)(vendor|examples|benches|wrapper)/|(^|/)build\.rs$|\.(d|spec|config)\.[cm]?[jt]s$|Tests?\.java$"
)


def says_ready(path: str, data: bytes, runtimes: Mapping[str, Runtime]) -> bool:
    """Whether the file is code that holds the first line that such a bot writes."""
    runtime = detect_runtime(path, data, runtimes.values())
    if runtime and runtime.has_magic(data):
        return _READY in data
    return bool(runtime or is_source(path)) and bool(
        _READY_IN_SOURCE.search(normalize_text(path, data, is_code=True))
    )


def speaks_lines(files: Files, runtimes: Mapping[str, Runtime]) -> bool:
    """Whether some code says `@ready`, and nothing starts a gRPC bot."""
    if not any(says_ready(path, data, runtimes) for path, data in files.items()):
        return False
    with_grpc = [each for each in runtimes.values() if each.protocol == "grpc"]
    # The scan below follows only the languages that have an SDK.
    return not find_starters(SourceScan(files)).certain and not any(
        ADDRESS_VARIABLE.encode() in data and not is_source(path) and detect_runtime(path, data, with_grpc)
        for path, data in files.items()
    )


def may_speak_grpc(files: Files) -> bool:
    """Whether any file, of any kind, names the referee's address or an SDK."""
    return any(_GRPC_SIGN.search(data) for data in files.values())


def choose_line_entry(
    candidates: list[Candidate], files: Files, runtimes: Mapping[str, Runtime], name: str
) -> Candidate:
    """Narrow the candidates down, skipping any step that would leave none. Raises `PackageError`."""
    speakers = [path for path, data in files.items() if says_ready(path, data, runtimes)]
    languages = {each.runtime.name for each in candidates if each.path in speakers}
    languages.update(_OTHER_USERS.get(PurePosixPath(path).suffix, "") for path in speakers)
    compiled = {each.path.rpartition(".")[0] + ".js" for each in candidates if each.path.endswith(".ts")}
    candidates = drop_tests(candidates)
    modules = _find_modules({each.path: files[each.path] for each in candidates})
    for is_likelier in (
        lambda each: not _NOT_THE_BOT.search(each.path),
        lambda each: each.runtime.name in languages,
        lambda each: not (each.is_binary or each.path in compiled or each.path.lower().endswith(".jar")),
        lambda each: each.is_program or each.path not in modules,
        # A compiled program has a `main`, but nothing marks a script as one.
        lambda each: each.is_program or (each.is_default and not each.runtime.built),
        lambda each: each.is_default or each.path == "src/main.rs",
    ):
        candidates = list(filter(is_likelier, candidates)) or candidates
    best = min(candidates, key=lambda each: each.rank)
    if rivals := [each for each in candidates if each is not best and not outranks(best.path, each.path)]:
        raise make_ambiguity_error([best, *rivals], name)
    return best


def _find_modules(files: Files) -> set[str]:
    """Return the files that another one imports. TypeScript's imports are read as JavaScript's."""
    names = {re.sub(r"\.([cm]?)ts$", r".\1js", path): path for path in sorted(files)}
    scan = SourceScan({name: files[path] for name, path in names.items()})
    return {names[name] for name in scan.list_modules()}
