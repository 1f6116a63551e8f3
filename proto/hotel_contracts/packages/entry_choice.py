"""Chooses the entry of an upload whose bot.toml names none, by what its files do."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Final

from hotel_contracts.packages.errors import PackageError, escape, join_names
from hotel_contracts.packages.manifest import MANIFEST
from hotel_contracts.packages.scanning import MAX_FILE_BYTES, Files, SourceScan, has_usual_name
from hotel_contracts.packages.starters import ADDRESS_VARIABLE, find_starters
from hotel_contracts.runtimes import Runtime

_NEVER_AN_ENTRY: Final = re.compile(
    r"(^|/)(tests?/|test_|conftest\.|setup\.py|__init__\.)|[._]test\.\w+$|\.so(\.|$)"
)
_BOT_CLASS: Final = re.compile(r"^class \w+\([\w.]*Bot\)|\bextends [\w.]*Bot\b", re.MULTILINE)


@dataclass(frozen=True)
class Candidate:
    path: str
    runtime: Runtime
    is_program: bool
    """Whether it has its runtime's marker or magic."""

    @property
    def is_binary(self) -> bool:
        return not self.runtime.suffixes

    @property
    def depth(self) -> int:
        return self.path.count("/")

    @property
    def level(self) -> int:
        """Its depth, where all of `src` counts as the top."""
        return 0 if self.path.startswith("src/") else self.depth

    @property
    def is_default(self) -> bool:
        """Whether it is `bot` or `main` at the top, which is how an author says that a file is meant."""
        return not self.depth and has_usual_name(self.path)

    @property
    def rank(self) -> tuple[bool, int, bool, bool, bool]:
        """By name and place alone. The likeliest entry ranks lowest."""
        is_not_bot = PurePosixPath(self.path).stem != "bot"
        return not _is_named_as_entry(self.path), self.depth, self.is_binary, not self.is_program, is_not_bot


def choose_entry(candidates: list[Candidate], files: Files, name: str) -> Candidate:
    """Raises `PackageError` if two files could be meant. `name` names the upload in errors."""
    candidates = drop_tests(candidates)
    # A binary with the name of a source file was built from it.
    built = {each.path.rpartition(".")[0] for each in candidates if each.runtime.build}
    candidates = [each for each in candidates if not (each.is_binary and each.path in built)]
    if len(candidates) == 1:
        return candidates[0]
    scan = SourceScan(files)
    starters = _drop_stale_binaries(_keep_starters(candidates, files, scan))
    with_class = [each for each in candidates if _BOT_CLASS.search(scan.code.get(each.path, ""))]
    if not starters:
        # The trial game of the likeliest file will tell the author what it lacks.
        defaults = [each for each in candidates if each.is_default]
        return _take_best_ranked(defaults or with_class or candidates, name)
    # A binary may have been built from any of the sources, so its name does not settle the matter.
    has_source = any(each.runtime.build for each in starters)
    settling = [each for each in starters if not (each.is_binary and has_source)]
    if defaults := [each for each in settling if each.is_default]:
        return _take_best_ranked(defaults, name)
    best = min(settling, key=lambda each: (not _is_named_as_entry(each.path), each.level, each.rank))
    if rivals := [each for each in starters if each is not best and not outranks(best.path, each.path)]:
        raise make_ambiguity_error([best, *rivals], name)
    _check_no_bot_is_overlooked(best, with_class, scan, name)
    return best


def drop_tests(candidates: list[Candidate]) -> list[Candidate]:
    return [each for each in candidates if not _NEVER_AN_ENTRY.search(each.path.lower())] or candidates


def outranks(path: str, other: str) -> bool:
    """Whether a file is the likelier entry by its name or its place, and not less likely by the other."""
    folder, other_folder = PurePosixPath(path).parent, PurePosixPath(other).parent
    name, other_name = _is_named_as_entry(path), _is_named_as_entry(other)
    if folder == other_folder:
        return name > other_name or (name and PurePosixPath(path).stem == "bot" != PurePosixPath(other).stem)
    is_in_src, other_is_in_src = path.startswith("src/"), other.startswith("src/")
    if other_is_in_src and not is_in_src:
        return name and "/" not in path
    is_only_one_in_src = is_in_src and not other_is_in_src and "/" in other
    return name >= other_name and (folder in other_folder.parents or is_only_one_in_src)


def _is_named_as_entry(path: str) -> bool:
    return has_usual_name(path) or PurePosixPath(path).name == "__main__.py"


def _keep_starters(candidates: list[Candidate], files: Files, scan: SourceScan) -> list[Candidate]:
    """A top-level `bot` or `main` is passed over only if it has been read whole, and cannot start a bot."""
    found = find_starters(scan)
    modules = scan.find_imported(*found.certain)

    def starts_a_bot(each: Candidate) -> bool:
        data = files[each.path]
        is_meant = each.is_default and (each.is_program or each.path not in modules)
        if each.path in (found.possible if is_meant else found.certain):
            return True
        if each.runtime.libraries and each.path in scan.code and len(data) <= MAX_FILE_BYTES:
            return False
        # Its calls cannot be followed: it is a binary, is in another language, or is too large.
        mentions_referee = ADDRESS_VARIABLE.encode() in data or (each.runtime.libraries and b"hotel" in data)
        return is_meant or bool(mentions_referee and (each.is_program or not each.runtime.marker))

    return list(filter(starts_a_bot, candidates))


def _drop_stale_binaries(starters: list[Candidate]) -> list[Candidate]:
    """A binary was probably built from the source that lies beside it, above it or in `src`."""
    top = min((each.level for each in starters if each.runtime.build), default=None)
    return [each for each in starters if not each.is_binary or top is None or each.depth < top]


def _check_no_bot_is_overlooked(
    best: Candidate, with_class: list[Candidate], scan: SourceScan, name: str
) -> None:
    """An author who forgot to call `run` must not have an old copy or an opponent play instead."""
    used = scan.find_imported(best.path)
    for each in with_class:
        if each.path not in used and (each.depth < best.level or outranks(each.path, best.path)):
            raise PackageError(
                f"In {escape(name)}, {escape(each.path)} has a bot but never calls run, and "
                f"{escape(best.path)} starts a different one. End the first with run(YourBot), "
                f'or name the entry in {MANIFEST}: entry = "{escape(best.path)}"'
            )


def _take_best_ranked(candidates: list[Candidate], name: str) -> Candidate:
    best = min(each.rank for each in candidates)
    tied = [each for each in candidates if each.rank == best]
    if len(tied) > 1:
        raise make_ambiguity_error(tied, name)
    return tied[0]


def make_ambiguity_error(candidates: list[Candidate], name: str) -> PackageError:
    paths = sorted((each.path for each in candidates), key=lambda path: (path.count("/"), path))
    count = "two" if len(paths) == 2 else str(len(paths))
    return PackageError(
        f"{escape(name)} holds {count} programs ({join_names(paths)}), and each could be meant. "
        f'Leave only one, or name the entry in {MANIFEST}, such as: entry = "{escape(paths[0])}"'
    )
