"""Validates an upload or a build's output, and normalises it into a canonical package."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages.archives import is_archive
from hotel_contracts.packages.canonical import Package, write_package
from hotel_contracts.packages.entry_point import (
    detect_suffix,
    get_canonical_entry_name,
    is_line_bot,
    resolve_manifest,
)
from hotel_contracts.packages.errors import PackageError, escape, join_names
from hotel_contracts.packages.ignore import drop_ignored_paths, is_cargo_setting
from hotel_contracts.packages.java import check_jar
from hotel_contracts.packages.line_bots import may_speak_grpc
from hotel_contracts.packages.links import check_links_are_unused, could_be_entry
from hotel_contracts.packages.manifest import MANIFEST, Manifest, read_manifest
from hotel_contracts.packages.members import Kind, Member, check_members, make_not_a_file_error
from hotel_contracts.packages.projects import clean_project, find_build_output
from hotel_contracts.packages.sources import open_source
from hotel_contracts.packages.text import is_source, normalize_text
from hotel_contracts.runtimes import Runtime, known_runtimes
from hotel_engine.text import parse_json

# Notepad adds .txt, and Explorer hides it.
_MANIFEST_NAMES = (MANIFEST, f"{MANIFEST}.txt")
_HARMLESS_NPM_PACKAGES = {
    "javascript": {"hotel-bot", "@grpc/grpc-js", "@grpc/proto-loader"},
    "javascript-lines": set(),
    "typescript": {"typescript", "@types/node", "ts-node", "tsx"},
}


def pack(
    source: Path, destination: Path, limits: Limits, *, name: str | None = None, any_language: bool = False
) -> Package:
    """Check a source file, folder, zip or tar.gz, and write it to `destination` as a canonical zip.

    `name` is the upload's original file name, if `source` has another. With `any_language`, a bot.toml that
    gives both language and entry may name a runtime that this machine does not know. Raises `PackageError`.
    """
    name = (name or source.resolve().name).replace("\\", "/").rpartition("/")[2]
    runtimes = known_runtimes()
    with open_source(source, name, limits) as members:
        declared, rest = _split_off_manifest(_strip_wrapping_folders(members))
        if not rest:
            raise PackageError(
                f"{escape(name)} holds no files of a bot. Pack the folder that holds its source."
            )
        output = find_build_output([member.path for member in rest], declared.entry)
        settings = {member.path for member in rest if is_cargo_setting(member.path)}
        files, links = _read_members(rest, output | settings, limits)
        if is_line_bot(declared, files, runtimes):
            files, links = _read_members(rest, output, limits) if settings else (files, links)
        elif output:
            # The entry of a gRPC bot may be a program that its author built.
            with_output = _read_members(rest, settings, limits)
            if may_speak_grpc(with_output[0]):
                files, links = with_output
    own_name = ""
    if len(files) == 1 and declared == Manifest():
        ((path, data),) = files.items()
        own_name = rest[0].own_name or path
        # Source code inside an uncompressed archive could make the archive look like a source file.
        if is_archive(data) and not path.lower().endswith(".jar"):
            raise PackageError(f"{escape(name)} holds only another archive, {escape(path)}. Send that one.")
        path = _name_single_file(path, data, runtimes)
        files = {path: normalize_text(path, data)}
    try:
        manifest = resolve_manifest(declared, files, runtimes, name)
    except PackageError:
        if entry_link := next((link for link in links if link == declared.entry or could_be_entry(link)), ""):
            raise make_not_a_file_error(entry_link, Kind.LINK) from None
        if not (any_language and declared.language and declared.entry in files):
            raise
        return write_package(files, declared, destination, limits)
    if links:
        check_links_are_unused(links, files, manifest, declared)
    if manifest.uses_lines:
        left_out = output - {manifest.entry}
        files = clean_project({path: data for path, data in files.items() if path not in left_out})
        if manifest.entry.lower().endswith(".jar") and not manifest.build:
            check_jar(files[manifest.entry], own_name or manifest.entry, limits)
    # An operator's own runtime for gRPC may have the name of a built-in one, and provide other packages.
    has_no_packages = manifest.uses_lines or manifest.language == "javascript"
    if has_no_packages and manifest.language in _HARMLESS_NPM_PACKAGES and "package.json" in files:
        _check_npm_dependencies(files["package.json"], _HARMLESS_NPM_PACKAGES[manifest.language])
    if (entry := get_canonical_entry_name(manifest, files)) != manifest.entry:
        files[entry] = files.pop(manifest.entry)
    package = write_package(files, replace(manifest, entry=entry), destination, limits)
    own_name = own_name or manifest.entry
    return replace(package, renamed_from="" if own_name == entry else own_name, dropped_links=tuple(links))


def pack_build_output(source: Path, manifest: Manifest, destination: Path, limits: Limits) -> Package:
    """Check a build's output, a folder or an archive, in the same way as an upload, and make it a package."""
    with open_source(source, "The build's output", limits) as members:
        rest = [each for each in members if each.path != MANIFEST and not is_cargo_setting(each.path)]
        check_members(rest, limits)
        files = {member.path: member.read() for member in rest}
    if manifest.entry not in drop_ignored_paths([manifest.entry, MANIFEST]):
        raise PackageError(
            f"{escape(manifest.entry)} is left out of a bot, as hidden files, environments and caches are. "
            "Have the build copy it to another place, and name that as the entry."
        )
    if manifest.entry not in files:
        raise PackageError(
            f"The build did not make {escape(manifest.entry)}. It left: {join_names(files) or 'nothing'}."
        )
    return write_package(files, manifest, destination, limits)


def _read_members(
    members: list[Member], left_out: set[str], limits: Limits
) -> tuple[dict[str, bytes], list[str]]:
    """Return the files by path, and the paths of the links."""
    members = [member for member in members if member.path not in left_out]
    # A link is never read, but its name is checked and counted as a file's is.
    check_members(
        [replace(each, kind=Kind.FILE) if each.kind is Kind.LINK else each for each in members], limits
    )
    files = {each.path: normalize_text(each.path, each.read()) for each in members if each.kind is Kind.FILE}
    return files, sorted(member.path for member in members if member.kind is Kind.LINK)


def _strip_wrapping_folders(members: list[Member]) -> list[Member]:
    """Remove any folders that wrap all the members."""
    while len({member.path.partition("/")[0] for member in members}) == 1:
        if not all("/" in member.path for member in members):
            break
        members = [replace(member, path=member.path.partition("/")[2]) for member in members]
    return members


def _split_off_manifest(members: list[Member]) -> tuple[Manifest, list[Member]]:
    manifests = [member for member in members if member.path.lower() in _MANIFEST_NAMES]
    if len(manifests) > 1:
        raise PackageError(
            f"There are two manifests: {join_names(each.path for each in manifests)}. Remove one."
        )
    rest = [member for member in members if member.path.lower() not in _MANIFEST_NAMES]
    if manifests:
        return read_manifest(manifests[0]), rest
    # A stray file next to a wrapping folder would otherwise cause its bot.toml to be silently ignored.
    nested = [member.path for member in rest if member.path.lower().endswith(f"/{MANIFEST}")]
    if nested and not any(is_source(member.path) and "/" not in member.path for member in rest):
        raise PackageError(
            f"{join_names(nested)}: a {MANIFEST} belongs at the top. Pack only the bot's own folder."
        )
    return Manifest(), rest


def _name_single_file(path: str, data: bytes, runtimes: Mapping[str, Runtime]) -> str:
    """Choose a name for a bot's only file, which may have lost its suffix or gained `.txt`."""
    if any(PurePosixPath(path).suffix.lower() in runtime.suffixes for runtime in runtimes.values()):
        return path
    suffix = detect_suffix(normalize_text("bot.txt", data), runtimes)
    return path if suffix is None else "bot" + suffix


def _check_npm_dependencies(package_json: bytes, provided: set[str]) -> None:
    """node_modules is never uploaded, so tell the author now if the bot would need it."""
    if len(package_json) > MIB:
        raise PackageError("package.json may have 1 MiB at most. Move its data to another file.")
    try:
        missing = parse_json(package_json).get("dependencies", {}).keys() - provided
    except (ValueError, AttributeError):
        raise PackageError("package.json is not valid. Fix it, or remove it: a bot needs none.") from None
    if missing:
        raise PackageError(
            f"package.json depends on {join_names(missing)}, but node_modules is left out and a bot has no "
            "network. Copy or bundle that code into the bot's own files, and move it to devDependencies."
        )
