"""Which of the installed files belong to the kit."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings

PACKAGES = (
    "hotel_bot",
    "hotel_cli",
    "hotel_contracts",
    "hotel_engine",
    "hotel_evaluator",
    "hotel_proto",
    "hotel_scoring",
    "hotel_viewer",
    "hotel_workers",
)
EXCLUDED_PREFIXES = (
    "hotel_cli/hosting/",
    "hotel_workers/worker/",
    "hotel_scoring/collusion",
    "hotel_scoring/matchmaking",
)
"""Code that only an arena runs. Some of it needs libraries that the kit does not install."""
# An allow-list, so that a stray file in a package's folder, such as a secret, is never published.
_SOURCE_NAME = re.compile(
    r"Makefile|py\.typed|[^.].*\."
    r"(pyi?|in|toml|proto|md|txt|[cm]?[jt]s|json|css|cc|cpp|h|hpp|rs|go|mod|java|lock|svg|npz)"
)
_STARTERS = "hotel_cli/starters/"
# A starter has whatever files its language's tools expect, so there only these are left out.
_STRAY_NAME = re.compile(r"\.env.*|\.DS_Store|.*\.(pyc|class|o|swp)")
_SKIPPED_FOLDERS = ("__pycache__", "_compiled", "node_modules", "target", ".git", ".venv")


@cache
def list_kit_files() -> dict[str, Path]:
    """The kit's source files, by their paths in a wheel."""
    files: dict[str, Path] = {}
    for package in PACKAGES:
        spec = find_spec(package)
        assert spec is not None
        assert spec.origin is not None
        root = Path(spec.origin).parent
        files |= {path.relative_to(root.parent).as_posix(): path for path in _walk(root)}
    return {name: path for name, path in sorted(files.items()) if _belongs(name)}


@cache
def read_kit_files() -> dict[str, bytes]:
    """Read once, so that one version of the kit has one content even if a checkout is edited meanwhile."""
    return {name: path.read_bytes() for name, path in list_kit_files().items()}


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if not path.is_dir():
            yield path
        elif not (
            path.is_symlink()
            or path.name in _SKIPPED_FOLDERS
            or path.resolve() == settings.HOTEL_DATA.resolve()
        ):
            yield from _walk(path)


def _belongs(name: str) -> bool:
    last = name.rpartition("/")[2]
    if name.startswith(_STARTERS):
        return not _STRAY_NAME.fullmatch(last)
    return bool(_SOURCE_NAME.fullmatch(last)) and "/." not in name and not name.startswith(EXCLUDED_PREFIXES)
