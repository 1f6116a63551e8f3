"""Detects a bot's language and its entry, which is the file that starts it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from hotel_contracts.packages.errors import PackageError, escape, join_names
from hotel_contracts.packages.manifest import MANIFEST, Manifest
from hotel_contracts.packages.paths import normalize_path
from hotel_contracts.packages.text import is_source
from hotel_contracts.runtimes import Runtime

Files = Mapping[str, bytes]
Runtimes = Mapping[str, Runtime]

_MAX_SEARCH_BYTES = 16 * 1024 * 1024
_USUAL_STEMS = ("bot", "main")
_NEVER_AN_ENTRY = re.compile(
    r"(^|/)(tests?/|test_|conftest\.|setup\.py|__init__\.)|[._]test\.\w+$|\.so(\.|$)"
)
_FOREIGN_PROGRAMS = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS"}


@dataclass(frozen=True)
class _Candidate:
    path: str
    runtime: Runtime
    is_program: bool
    """Whether it looks like a program, rather than a module."""


def resolve_manifest(declared: Manifest, files: Files, runtimes: Runtimes, name: str) -> Manifest:
    """Fill in the language and entry of the author's manifest. `name` names the upload in errors."""
    allowed = [_get_runtime(declared.language, runtimes)] if declared.language else list(runtimes.values())
    if not declared.entry:
        found = _find_entry(files, allowed, name)
        return Manifest(found.runtime.name, found.path, declared.build)
    entry = _find_declared_entry(declared, files)
    if declared.language:
        return Manifest(allowed[0].name, entry, declared.build)
    runtime = _detect_runtime(entry, files.get(entry, b""), allowed)
    if runtime is None and entry not in files:
        runtime = runtimes["executable"]
    if runtime is None:
        raise PackageError(
            f"The language of {escape(entry)} is not clear. Name it in {MANIFEST}, as one of: "
            f'{", ".join(sorted(runtimes))}. For example: language = "python"'
        )
    return Manifest(runtime.name, entry, declared.build)


def get_canonical_entry_name(manifest: Manifest, files: Files) -> str:
    """Return the entry's stored name, so that `main.py` and `Bot.py` give the same package as `bot.py`."""
    entry = PurePosixPath(manifest.entry)
    if manifest.build or (len(files) > 1 and entry.stem.lower() not in _USUAL_STEMS):
        return manifest.entry
    usual = entry.with_name("bot" + entry.suffix.lower())
    taken = {str(usual).casefold(), str(usual.with_suffix("")).casefold()}
    stem = re.escape(entry.stem.encode())
    reference = re.compile(
        rb"\b(?:import|from) +(?:[\w.]{0,99}\.)?%b\b|[\"'/]%b(?:\.\w{1,9})?[\"']" % (stem, stem)
    )
    for path, data in files.items():
        if path == manifest.entry:
            continue
        collides = any(f"{path.casefold()}/".startswith(f"{name}/") for name in taken)
        if collides or (is_source(path) and reference.search(_trim(data, len(files)))):
            return manifest.entry
    return str(usual)


def detect_suffix(data: bytes, runtimes: Runtimes) -> str | None:
    """Return the suffix that a single file should have, or None if its content does not show its language."""
    if any(runtime.has_magic(data) for runtime in runtimes.values()):
        return ""
    source = _trim(data, 1)
    matches = [runtime for runtime in runtimes.values() if runtime.suffixes and runtime.starts_a_bot(source)]
    return matches[0].suffixes[0] if len(matches) == 1 else None


def _trim(source: bytes, files: int) -> bytes:
    """Return the part of a file to search. Imports and `main` are at its ends, with embedded data between."""
    half = _MAX_SEARCH_BYTES // files // 2
    return source if len(source) <= 2 * half else source[:half] + b"\n" + source[-half:]


def _get_runtime(language: str, runtimes: Runtimes) -> Runtime:
    for runtime in runtimes.values():
        if language in (runtime.name, runtime.title.lower(), *runtime.aliases):
            return runtime
    raise PackageError(
        f"{MANIFEST} names the language {escape(language)}. Choose one of: {', '.join(sorted(runtimes))}."
    )


def _detect_runtime(path: str, data: bytes, runtimes: list[Runtime]) -> Runtime | None:
    suffix = PurePosixPath(path).suffix.lower()
    return next((each for each in runtimes if suffix in each.suffixes or each.has_magic(data)), None)


def _find_declared_entry(declared: Manifest, files: Files) -> str:
    trimmed = normalize_path(declared.entry.strip())
    for name in (declared.entry, trimmed):
        for path in files:
            if path.casefold() == name.casefold():
                return path
    if declared.build and trimmed:
        return trimmed
    raise PackageError(
        f"{MANIFEST} names the entry {escape(declared.entry)}, but there is no such file. "
        f"The bot's files are: {join_names(files)}."
    )


def _find_entry(files: Files, runtimes: list[Runtime], name: str) -> _Candidate:
    candidates = [
        _Candidate(path, runtime, runtime.has_magic(data) or runtime.starts_a_bot(_trim(data, len(files))))
        for path, data in files.items()
        if (runtime := _detect_runtime(path, data, runtimes))
    ]
    candidates = [each for each in candidates if not _NEVER_AN_ENTRY.search(each.path.lower())] or candidates
    if not candidates:
        raise _make_no_entry_error(files, runtimes, name)
    best = min(map(_rank, candidates))
    tied = [each for each in candidates if _rank(each) == best]
    if len(tied) > 1:
        paths = sorted(each.path for each in tied)
        count = "two" if len(paths) == 2 else str(len(paths))
        usual = "bot" + PurePosixPath(paths[0]).suffix.lower()
        has_usual = any(PurePosixPath(path).name == usual for path in paths)
        missing = "" if has_usual else f" and no {escape(usual)}"
        raise PackageError(
            f"{escape(name)} holds {count} programs ({join_names(paths)}){missing}. "
            f'Rename one, or name the entry in {MANIFEST}: entry = "{escape(paths[0])}"'
        )
    return tied[0]


def _rank(candidate: _Candidate) -> tuple[bool, int, bool, bool, bool]:
    """The likeliest entry ranks lowest. If candidates tie, the author must choose."""
    path = PurePosixPath(candidate.path)
    return (
        path.stem.lower() not in _USUAL_STEMS,
        len(path.parts),
        # A binary next to source code was probably built from it.
        not candidate.runtime.suffixes,
        not candidate.is_program,
        path.stem != "bot",
    )


def _make_no_entry_error(files: Files, runtimes: list[Runtime], name: str) -> PackageError:
    for data in files.values():
        for magic, system in _FOREIGN_PROGRAMS.items():
            if data.startswith(magic) and b"\0" in data[:64]:
                return PackageError(
                    f"{escape(name)} holds a program built for {system}, and bots run on Linux. "
                    "Send its source, or build it for Linux."
                )
    expected = [f"bot{each.suffixes[0]}" if each.suffixes else f"a {each.title}" for each in runtimes]
    hint = f"Its files are: {join_names(files)}. " if len(files) > 1 else ""
    if any(path.lower().endswith(".ipynb") for path in files):
        hint += "Save a notebook's code as bot.py. "
    return PackageError(
        f"{escape(name)} holds no program that can be run. {hint}"
        f"Send a source file, a zip or a tar.gz with one of: {', '.join(expected)}."
    )
