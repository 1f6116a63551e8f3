"""Working out a bot's language and the file that starts it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from hotel_contracts.packages.errors import PackageError, listed, shown
from hotel_contracts.packages.manifest import MANIFEST, Manifest
from hotel_contracts.packages.paths import tidy_path
from hotel_contracts.packages.text import is_source
from hotel_contracts.runtimes import Runtime

Files = Mapping[str, bytes]

_SEARCHED_BYTES = 16 * 1024 * 1024
_USUAL_STEMS = ("bot", "main")
_NEVER_AN_ENTRY = re.compile(
    r"(^|/)(tests?/|test_|conftest\.|setup\.py|__init__\.)|[._]test\.\w+$|\.so(\.|$)"
)
_FOREIGN_PROGRAMS = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS"}


@dataclass(frozen=True)
class _Candidate:
    path: str
    runtime: Runtime
    starts: bool
    """Whether it looks like a program, rather than a module."""


def resolve(written: Manifest, files: Files, runtimes: Mapping[str, Runtime], name: str) -> Manifest:
    """The author's manifest with its language and entry filled in. `name` is the upload's, for messages."""
    allowed = [_runtime_called(written.language, runtimes)] if written.language else list(runtimes.values())
    if not written.entry:
        found = _find_entry(files, allowed, name)
        return Manifest(found.runtime.name, found.path, written.build)
    entry = _named_entry(written, files)
    if written.language:
        return Manifest(allowed[0].name, entry, written.build)
    runtime = _runtime_of(entry, files.get(entry, b""), allowed)
    if runtime is None and entry not in files:
        runtime = runtimes["executable"]
    if runtime is None:
        raise PackageError(
            f"The language of {shown(entry)} is not clear. Name it in {MANIFEST}, as one of: "
            f'{", ".join(sorted(runtimes))}. For example: language = "python"'
        )
    return Manifest(runtime.name, entry, written.build)


def usual_name(manifest: Manifest, files: Files) -> str:
    """What to call the entry, so that `main.py` and `Bot.py` give the same package as `bot.py`."""
    entry = PurePosixPath(manifest.entry)
    if manifest.build or (len(files) > 1 and entry.stem.lower() not in _USUAL_STEMS):
        return manifest.entry
    usual = entry.with_name("bot" + entry.suffix.lower())
    taken = {str(usual).casefold(), str(usual.with_suffix("")).casefold()}
    stem = re.escape(entry.stem.encode())
    mention = re.compile(
        rb"\b(?:import|from) +(?:[\w.]{0,99}\.)?%b\b|[\"'/]%b(?:\.\w{1,9})?[\"']" % (stem, stem)
    )
    for path, data in files.items():
        in_the_way = any(f"{path.casefold()}/".startswith(f"{name}/") for name in taken)
        if path != manifest.entry and (
            in_the_way or (is_source(path) and mention.search(_ends(data, len(files))))
        ):
            return manifest.entry
    return str(usual)


def suffix_by_content(data: bytes, runtimes: Mapping[str, Runtime]) -> str | None:
    """The suffix that a lone file should have, if its content shows its language."""
    for runtime in runtimes.values():
        if runtime.has_magic(data):
            return ""
    source = _ends(data, 1)
    matches = [runtime for runtime in runtimes.values() if runtime.suffixes and runtime.starts_a_bot(source)]
    return matches[0].suffixes[0] if len(matches) == 1 else None


def _ends(source: bytes, files: int) -> bytes:
    """As much of a file as is searched. Imports and `main` lie at its ends, and embedded data between."""
    share = _SEARCHED_BYTES // files // 2
    return source if len(source) <= 2 * share else source[:share] + b"\n" + source[-share:]


def _runtime_called(language: str, runtimes: Mapping[str, Runtime]) -> Runtime:
    for runtime in runtimes.values():
        if language in (runtime.name, runtime.title.lower(), *runtime.aliases):
            return runtime
    raise PackageError(
        f"{MANIFEST} names the language {shown(language)}. Choose one of: {', '.join(sorted(runtimes))}."
    )


def _runtime_of(path: str, data: bytes, runtimes: list[Runtime]) -> Runtime | None:
    suffix = PurePosixPath(path).suffix.lower()
    return next((each for each in runtimes if suffix in each.suffixes or each.has_magic(data)), None)


def _named_entry(written: Manifest, files: Files) -> str:
    trimmed = tidy_path(written.entry.strip())
    for name in (written.entry, trimmed):
        for path in files:
            if path.casefold() == name.casefold():
                return path
    if written.build and trimmed:
        return trimmed
    raise PackageError(
        f"{MANIFEST} names the entry {shown(written.entry)}, but there is no such file. "
        f"The bot's files are: {listed(files)}."
    )


def _find_entry(files: Files, runtimes: list[Runtime], name: str) -> _Candidate:
    candidates = [
        _Candidate(path, runtime, runtime.has_magic(data) or runtime.starts_a_bot(_ends(data, len(files))))
        for path, data in files.items()
        if (runtime := _runtime_of(path, data, runtimes))
    ]
    candidates = [each for each in candidates if not _NEVER_AN_ENTRY.search(each.path.lower())] or candidates
    if not candidates:
        raise _no_entry(files, runtimes, name)
    best = min(map(_rank, candidates))
    rivals = [each for each in candidates if _rank(each) == best]
    if len(rivals) > 1:
        paths = sorted(each.path for each in rivals)
        count = "two" if len(paths) == 2 else str(len(paths))
        usual = "bot" + PurePosixPath(paths[0]).suffix.lower()
        lacking = (
            "" if any(PurePosixPath(path).name == usual for path in paths) else f" and no {shown(usual)}"
        )
        raise PackageError(
            f"{shown(name)} holds {count} programs ({listed(paths)}){lacking}. "
            f'Rename one, or name the entry in {MANIFEST}: entry = "{shown(paths[0])}"'
        )
    return rivals[0]


def _rank(candidate: _Candidate) -> tuple[bool, int, bool, bool, bool]:
    """Lowest for the likeliest entry. Candidates that tie are for the author to choose between."""
    path = PurePosixPath(candidate.path)
    return (
        path.stem.lower() not in _USUAL_STEMS,
        len(path.parts),
        # A binary beside source is what the author built from it.
        not candidate.runtime.suffixes,
        not candidate.starts,
        path.stem != "bot",
    )


def _no_entry(files: Files, runtimes: list[Runtime], name: str) -> PackageError:
    for data in files.values():
        for magic, system in _FOREIGN_PROGRAMS.items():
            if data.startswith(magic) and b"\0" in data[:64]:
                return PackageError(
                    f"{shown(name)} holds a program built for {system}, and bots run on Linux. "
                    "Send its source, or build it for Linux."
                )
    wanted = [f"bot{each.suffixes[0]}" if each.suffixes else f"a {each.title}" for each in runtimes]
    holds = f"Its files are: {listed(files)}. " if len(files) > 1 else ""
    if any(path.lower().endswith(".ipynb") for path in files):
        holds += "Save a notebook's code as bot.py. "
    return PackageError(
        f"{shown(name)} holds no program that can be run. {holds}"
        f"Send a source file, a zip or a tar.gz with one of: {', '.join(wanted)}."
    )
