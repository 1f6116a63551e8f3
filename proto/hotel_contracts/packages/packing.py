"""The one path of checks from an upload, or from what a build made, to a package."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hotel_contracts.limits import Limits
from hotel_contracts.packages.canonical import Package, write_package
from hotel_contracts.packages.clutter import without_clutter
from hotel_contracts.packages.entries import resolve, suffix_by_content, usual_name
from hotel_contracts.packages.errors import PackageError, listed, shown
from hotel_contracts.packages.manifest import MANIFEST, Manifest, read_manifest
from hotel_contracts.packages.members import Member, check_members
from hotel_contracts.packages.node_packages import check_dependencies
from hotel_contracts.packages.sources import is_archive, members_of
from hotel_contracts.packages.text import is_source, tidy_content
from hotel_contracts.runtimes import Runtime, known_runtimes

# Notepad adds .txt, and Explorer hides it.
_MANIFEST_NAMES = (MANIFEST, f"{MANIFEST}.txt")


def pack(
    source: Path, destination: Path, limits: Limits, *, name: str | None = None, any_language: bool = False
) -> Package:
    """Check a source file, folder, zip or tar.gz, and write it to `destination` as a canonical zip.

    `name` is what the user called it, if not `source`. With `any_language`, a bot.toml that gives both
    language and entry may name a runtime that only another machine declares. Raises `PackageError`.
    """
    name = (name or source.resolve().name).replace("\\", "/").rpartition("/")[2]
    runtimes = known_runtimes()
    with members_of(source, name, limits) as members:
        written, rest = _take_manifest(_unwrapped(members))
        if not rest:
            raise PackageError(
                f"{shown(name)} holds no files of a bot. Pack the folder that holds its source."
            )
        check_members(rest, limits)
        files = {member.path: member.read() for member in rest}
    if len(files) == 1 and written == Manifest():
        ((path, data),) = files.items()
        # The source inside may show through, and pass for the bot.
        if is_archive(data):
            raise PackageError(f"{shown(name)} holds only another archive, {shown(path)}. Send that one.")
        files = {_lone_name(path, data, runtimes): data}
    for path in files:
        files[path] = tidy_content(path, files[path])
    try:
        manifest = resolve(written, files, runtimes, name)
    except PackageError:
        if not (any_language and written.language and written.entry in files):
            raise
        return write_package(files, written, destination, limits)
    if manifest.language == "javascript" and "package.json" in files:
        check_dependencies(files["package.json"])
    if (entry := usual_name(manifest, files)) != manifest.entry:
        files[entry] = files.pop(manifest.entry)
    return write_package(files, replace(manifest, entry=entry), destination, limits)


def pack_program(source: Path, manifest: Manifest, destination: Path, limits: Limits) -> Package:
    """Check what a build left, as a folder or an archive, as an upload is checked, and make it a package."""
    with members_of(source, "What the build left", limits) as members:
        rest = [member for member in members if member.path != MANIFEST]
        check_members(rest, limits)
        files = {member.path: member.read() for member in rest}
    if manifest.entry not in without_clutter([manifest.entry, MANIFEST]):
        raise PackageError(
            f"{shown(manifest.entry)} is left out of a bot, as hidden files, environments and caches are. "
            "Have the build copy it to another place, and name that as the entry."
        )
    if manifest.entry not in files:
        raise PackageError(
            f"The build did not make {shown(manifest.entry)}. It left: {listed(files) or 'nothing'}."
        )
    return write_package(files, manifest, destination, limits)


def _unwrapped(members: list[Member]) -> list[Member]:
    """The members without the folders that hold them all."""
    while len({member.path.partition("/")[0] for member in members}) == 1:
        if not all("/" in member.path for member in members):
            break
        members = [replace(member, path=member.path.partition("/")[2]) for member in members]
    return members


def _take_manifest(members: list[Member]) -> tuple[Manifest, list[Member]]:
    manifests = [member for member in members if member.path.lower() in _MANIFEST_NAMES]
    if len(manifests) > 1:
        raise PackageError(f"There are two manifests: {listed(each.path for each in manifests)}. Remove one.")
    rest = [member for member in members if member.path.lower() not in _MANIFEST_NAMES]
    if manifests:
        return read_manifest(manifests[0]), rest
    # A stray file beside a wrapping folder must not have the author's bot.toml ignored in silence.
    nested = [member.path for member in rest if member.path.lower().endswith(f"/{MANIFEST}")]
    if nested and not any(is_source(member.path) and "/" not in member.path for member in rest):
        raise PackageError(
            f"{listed(nested)}: a {MANIFEST} belongs at the top. Pack only the bot's own folder."
        )
    return Manifest(), rest


def _lone_name(path: str, data: bytes, runtimes: Mapping[str, Runtime]) -> str:
    """A name for a bot's only file, whose own may have lost its suffix or gained `.txt`."""
    if any(PurePosixPath(path).suffix.lower() in runtime.suffixes for runtime in runtimes.values()):
        return path
    suffix = suffix_by_content(tidy_content("bot.txt", data), runtimes)
    return path if suffix is None else "bot" + suffix
