"""A package cannot hold links. One that the bot does not use is left out, and any other is refused."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from hotel_contracts.packages.entry_choice import outranks
from hotel_contracts.packages.manifest import Manifest
from hotel_contracts.packages.members import Kind, make_not_a_file_error
from hotel_contracts.packages.scanning import Files, SourceScan, has_usual_name
from hotel_contracts.packages.text import is_source

_PATH_PART = re.compile(r"""(?<=["'</])[^"'<>/\n]+(?=["'>/])""")


def check_links_are_unused(
    links: Collection[str], files: Files, manifest: Manifest, declared: Manifest
) -> None:
    """Refuse a link that the entry's code or the build names, or that could be meant as the entry."""
    scan = SourceScan({**files, **dict.fromkeys(links, b"")})
    used = scan.find_imported(manifest.entry)
    names = {name for path in used for name in _PATH_PART.findall(scan.code.get(path, ""))}
    names.update(re.split(r"[\s/]", manifest.build))
    for link in links:
        is_rival = not declared.entry and could_be_entry(link) and not outranks(manifest.entry, link)
        if is_rival or link in used or PurePosixPath(link).name in names:
            raise make_not_a_file_error(link, Kind.LINK)


def could_be_entry(link: str) -> bool:
    return is_source(link) or (has_usual_name(link) and not PurePosixPath(link).suffix)
