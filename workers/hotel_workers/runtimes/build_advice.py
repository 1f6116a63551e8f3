"""Advice on a build that failed, chosen by its language and its log."""

import re
from typing import Final

from hotel_contracts.packages import Package
from hotel_contracts.packages.manifest import MANIFEST
from hotel_contracts.runtimes import Runtime
from hotel_workers.runtimes.advice import NO_BREAK_SPACES, get_lfs_advice
from hotel_workers.runtimes.availability import get_version

_HAS_NO_BREAK_SPACE: Final = re.compile(
    r"extended character [\xa0\u2000-\u200d\u202f] |stray .\\302"
    r"|illegal character: '\\u00a0'|unknown start of token: \\u\{a0\}|U\+00A0"
)
_IS_NOT_UTF8: Final = re.compile(r"unmappable character|valid UTF-8|valid utf-8|(invalid|illegal) UTF-8")
_LACKS_A_FILE: Final = re.compile(
    r"package Hotel does not exist|symbol: +(class|variable) Hotel\b|file not found for module"
    r"|/hotel is not in |fatal error: \S{1,200}: No such file"
)
_ALONE: Final = (
    "A single file goes alone. If it uses a kit or other files of its project, give the project's folder "
    "or a zip of it."
)
_OFFLINE: Final = "A build has no network, and a single file is uploaded alone."
_TOO_NEW: Final = "The bot is built with {title} {version}, and its code may need a later version."
_ADVICE_BY_KIT: Final = {
    "java": {
        r"error: package [\w.]{1,200} does not exist": (
            f"{_OFFLINE} It runs neither Maven nor Gradle, so no dependency is fetched. "
            "Put each library's jar in the folder lib, or upload one jar that holds them all."
        ),
        r"preview feature|not supported in -source|class file has wrong version": _TOO_NEW,
    },
    "rust": {
        r"feature `edition\d+` is required|lock file version|requires rustc \d|is not supported by the foll"
        r"|failed to parse the `edition` key": (
            f'{_TOO_NEW} Write edition = "2021" in Cargo.toml, and remove rust-version and Cargo.lock.'
        ),
        r"no matching package|offline mode|--offline was specified|failed to read root of directory source": (
            "A build has no network, so it cannot fetch a crate, even one of the dev-dependencies. "
            "Run `cargo vendor`, and upload the project with the folder vendor that it makes."
        ),
        r"undeclared crate|unlinked crate|missing crate|file not found for module": (
            f"{_OFFLINE} Give the project's folder, with each crate named in Cargo.toml and vendored."
        ),
        r"error\[E0658\]|error\[E0554\]": _TOO_NEW,
    },
    "go": {
        r"GOPROXY=off|missing go\.sum entry|no required module provides|inconsistent vendoring": (
            f"{_OFFLINE} Run `go mod vendor`, and upload the module with the folder vendor that it makes."
        ),
        r"package (slices|maps|cmp|iter|unique|log/slog|math/rand/v2) is not in|undefined: (min|max|clear)\b"
        r"|cannot range over .{0,99}\bint\b|requires go ?(>= )?1\.|module requires Go": _TOO_NEW,
        r"is not in (GOROOT|std)": (
            "Import the bot's own packages by the module path in its go.mod, and upload the whole module."
        ),
    },
}
_OWN_BUILD: Final = (
    "The default build compiles all the bot's source files together, and runs neither make nor CMake. If the "
    'bot needs other files or flags, give it a command that makes the file bot, in bot.toml: build = "make"'
)
_NEEDS_OWN_BUILD: Final = re.compile(r"No such file or directory|undefined reference|multiple definition")
_BUILD_FILES: Final = frozenset({"makefile", "cmakelists.txt", "meson.build"})


def get_build_advice(log: str, package: Package, runtime: Runtime) -> str:
    """Return a sentence or two on a build that failed with this log, or an empty string."""
    if _HAS_NO_BREAK_SPACE.search(log):
        return NO_BREAK_SPACES
    if _IS_NOT_UTF8.search(log):
        return "Save the source as UTF-8."
    if set(package.files) <= {MANIFEST, package.manifest.entry} and _LACKS_A_FILE.search(log):
        return _ALONE
    for pattern, advice in _ADVICE_BY_KIT.get(runtime.libraries, {}).items():
        if re.search(pattern, log):
            return advice.format(title=runtime.title, version=get_version(runtime))
    has_build_file = not _BUILD_FILES.isdisjoint(map(str.lower, package.files))
    is_default = bool(runtime.build) and not package.manifest.build
    needs_own = is_default and (has_build_file or _NEEDS_OWN_BUILD.search(log))
    return f"{get_lfs_advice(package)} {_OWN_BUILD if needs_own else ''}".strip()
