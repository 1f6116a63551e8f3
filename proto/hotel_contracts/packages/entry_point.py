"""Detects a bot's language and its entry, which is the file that starts it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from hotel_contracts.packages.entry_choice import Candidate, choose_entry
from hotel_contracts.packages.errors import PackageError, escape, join_names
from hotel_contracts.packages.java import read_java_names
from hotel_contracts.packages.line_bots import choose_line_entry, speaks_lines
from hotel_contracts.packages.manifest import MANIFEST, Manifest
from hotel_contracts.packages.paths import normalize_path
from hotel_contracts.packages.scanning import Files, has_usual_name, trim
from hotel_contracts.packages.text import describe_lfs_pointers, is_lfs_pointer, is_source
from hotel_contracts.runtimes import Runtime, detect_runtime

Runtimes = Mapping[str, Runtime]

_MAX_SEARCH_BYTES = 16 * 1024 * 1024
_FOREIGN_PROGRAMS = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS"}


def is_line_bot(declared: Manifest, files: Files, runtimes: Runtimes) -> bool:
    """Whether the bot.toml or the code shows that the bot speaks the line protocol."""
    if declared.protocol:
        return declared.uses_lines
    if declared.language:
        runtime = _find_runtime(declared.language, runtimes)
    else:
        runtime = detect_runtime(declared.entry, b"", _list_languages(runtimes))
    return (runtime is not None and runtime.protocol == "lines") or speaks_lines(files, runtimes)


def resolve_manifest(declared: Manifest, files: Files, runtimes: Runtimes, name: str) -> Manifest:
    """Fill in the language, entry and protocol of the author's manifest. `name` names the upload."""
    lines = is_line_bot(declared, files, runtimes)
    runtime, entry = _resolve_entry(declared, files, runtimes, name, lines=lines)
    protocol = declared.protocol or ("lines" if lines else runtime.protocol)
    family = runtime.variant_of or runtime.name
    variants = (each for each in runtimes.values() if (each.variant_of, each.protocol) == (family, protocol))
    runtime = next(variants, runtimes.get(family, runtime))
    manifest = Manifest(runtime.name, entry, declared.build)
    # A package that names no protocol speaks gRPC. It says so only if it would otherwise be misread.
    is_implied = protocol == "grpc" and not (declared.protocol and is_line_bot(manifest, files, runtimes))
    return manifest if is_implied else replace(manifest, protocol=protocol)


def _resolve_entry(
    declared: Manifest, files: Files, runtimes: Runtimes, name: str, *, lines: bool
) -> tuple[Runtime, str]:
    allowed = [_get_runtime(declared.language, runtimes)] if declared.language else _list_languages(runtimes)
    if not declared.entry:
        candidates = _list_candidates(files, allowed, name)
        # Unless the bot is known to speak lines, a file in one of those languages is only a stray.
        with_grpc = [] if lines else [each for each in candidates if each.runtime.protocol == "grpc"]
        if with_grpc:
            found = choose_entry(with_grpc, files, name)
        else:
            found = choose_line_entry(candidates, files, runtimes, name)
        return found.runtime, found.path
    entry = _find_declared_entry(declared, files)
    if declared.language:
        return allowed[0], entry
    runtime = detect_runtime(entry, files.get(entry, b""), allowed)
    if runtime is None and entry not in files:
        runtime = runtimes["executable"]
    if runtime is None:
        raise PackageError(
            f"The language of {escape(entry)} is not clear. Name it in {MANIFEST}, as one of: "
            f'{_join_languages(runtimes)}. For example: language = "python"'
        )
    return runtime, entry


def get_canonical_entry_name(manifest: Manifest, files: Files) -> str:
    """Return the entry's stored name, so that `main.py` and `Bot.py` give the same package as `bot.py`."""
    entry = PurePosixPath(manifest.entry)
    # The compilers of line bots give names a meaning, as with Cargo's src/main.rs.
    if manifest.build or (len(files) > 1 and (manifest.uses_lines or not has_usual_name(manifest.entry))):
        return manifest.entry
    if manifest.uses_lines and entry.suffix.lower() == ".java":
        return str(entry.with_name(read_java_names(files[manifest.entry]).file_name))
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
    matches = [each for each in _list_languages(runtimes) if each.suffixes and each.starts_a_bot(source)]
    matches = [each for each in matches if each.protocol == "grpc"] or matches
    return matches[0].suffixes[0] if len(matches) == 1 else None


def _list_languages(runtimes: Runtimes) -> list[Runtime]:
    """If two languages share a suffix, one that an operator declared for gRPC keeps it."""
    languages = (each for each in runtimes.values() if not each.variant_of)
    return sorted(languages, key=lambda each: each.protocol != "grpc")


def _join_languages(runtimes: Runtimes) -> str:
    return ", ".join(sorted(each.name for each in _list_languages(runtimes)))


def _trim(source: bytes, files: int) -> bytes:
    """Give each of so many files an equal share of the search."""
    return trim(source, _MAX_SEARCH_BYTES // files)


def _find_runtime(language: str, runtimes: Runtimes) -> Runtime | None:
    for runtime in (*_list_languages(runtimes), *runtimes.values()):
        if language in (runtime.name, runtime.title.lower(), *runtime.aliases):
            return runtime
    return None


def _get_runtime(language: str, runtimes: Runtimes) -> Runtime:
    if runtime := _find_runtime(language, runtimes):
        return runtime
    raise PackageError(
        f"{MANIFEST} names the language {escape(language)}. Choose one of: {_join_languages(runtimes)}."
    )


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


def _list_candidates(files: Files, runtimes: list[Runtime], name: str) -> list[Candidate]:
    candidates = [
        Candidate(path, runtime, runtime.has_magic(data) or runtime.starts_a_bot(_trim(data, len(files))))
        for path, data in files.items()
        if (runtime := detect_runtime(path, data, runtimes))
    ]
    if not candidates:
        raise _make_no_entry_error(files, runtimes, name)
    return candidates


def _make_no_entry_error(files: Files, runtimes: list[Runtime], name: str) -> PackageError:
    # A class file starts with the same bytes as a universal binary of macOS, so Java comes first.
    if any(path.lower().endswith(".class") for path in files):
        return PackageError(f"{escape(name)} holds only compiled Java classes. Send their source, or a jar.")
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
