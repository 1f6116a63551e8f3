"""Detects a bot's language and its entry, which is the file that starts it."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from hotel_contracts.packages.entry_choice import Candidate, choose_entry
from hotel_contracts.packages.errors import PackageError, escape, join_names
from hotel_contracts.packages.manifest import MANIFEST, Manifest
from hotel_contracts.packages.paths import normalize_path
from hotel_contracts.packages.scanning import Files, has_usual_name, trim
from hotel_contracts.packages.text import describe_lfs_pointers, is_lfs_pointer, is_source
from hotel_contracts.runtimes import Runtime

Runtimes = Mapping[str, Runtime]

_MAX_SEARCH_BYTES = 16 * 1024 * 1024
_FOREIGN_PROGRAMS = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS"}


def resolve_manifest(declared: Manifest, files: Files, runtimes: Runtimes, name: str) -> Manifest:
    """Fill in the language and entry of the author's manifest. `name` names the upload in errors."""
    allowed = [_get_runtime(declared.language, runtimes)] if declared.language else list(runtimes.values())
    if not declared.entry:
        found = _find_entry(files, allowed, name)
        return _complete(declared, found.runtime, found.path)
    entry = _find_declared_entry(declared, files)
    if declared.language:
        return _complete(declared, allowed[0], entry)
    runtime = _detect_runtime(entry, files.get(entry, b""), allowed)
    if runtime is None and entry not in files:
        runtime = runtimes["executable"]
    if runtime is None:
        raise PackageError(
            f"The language of {escape(entry)} is not clear. Name it in {MANIFEST}, as one of: "
            f'{", ".join(sorted(runtimes))}. For example: language = "python"'
        )
    return _complete(declared, runtime, entry)


def _complete(declared: Manifest, runtime: Runtime, entry: str) -> Manifest:
    protocol = declared.protocol or runtime.protocol
    # A package that says nothing speaks gRPC, so saying it changes the digest only where it matters.
    is_implied = protocol == runtime.protocol == "grpc"
    return Manifest(runtime.name, entry, declared.build, "" if is_implied else protocol)


def get_canonical_entry_name(manifest: Manifest, files: Files) -> str:
    """Return the entry's stored name, so that `main.py` and `Bot.py` give the same package as `bot.py`."""
    entry = PurePosixPath(manifest.entry)
    if manifest.build or (len(files) > 1 and not has_usual_name(manifest.entry)):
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


def make_java_error(name: str) -> PackageError:
    return PackageError(
        f"{escape(name)} holds a Java program, which is not started as it is. Compile it to a Linux "
        "executable, for example with GraalVM's native-image, or ask an organiser about a runtime for Java."
    )


def _trim(source: bytes, files: int) -> bytes:
    """Give each of so many files an equal share of the search."""
    return trim(source, _MAX_SEARCH_BYTES // files)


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


def _find_entry(files: Files, runtimes: list[Runtime], name: str) -> Candidate:
    candidates = [
        Candidate(path, runtime, runtime.has_magic(data) or runtime.starts_a_bot(_trim(data, len(files))))
        for path, data in files.items()
        if (runtime := _detect_runtime(path, data, runtimes))
    ]
    if not candidates:
        raise _make_no_entry_error(files, runtimes, name)
    return choose_entry(candidates, files, name)


def _make_no_entry_error(files: Files, runtimes: list[Runtime], name: str) -> PackageError:
    # A class file starts with the same bytes as a universal binary of macOS, so Java comes first.
    if any(path.lower().endswith((".class", ".jar")) for path in files):
        return make_java_error(name)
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
    if pointers := [path for path, data in files.items() if is_lfs_pointer(data)]:
        hint += f"{describe_lfs_pointers(pointers)} "
    return PackageError(
        f"{escape(name)} holds no program that can be run. {hint}"
        f"Send a source file, a zip or a tar.gz with one of: {', '.join(expected)}."
    )
