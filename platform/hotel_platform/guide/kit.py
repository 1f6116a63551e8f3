"""The author's kit: a pure-Python wheel, assembled from the installed packages without build tools."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.urls import reverse

DISTRIBUTION = "hotel-arena"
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
DEPENDENCIES = (
    *("grpcio", "httpx", "msgspec", "mypy-extensions", "numpy", "platformdirs"),
    *("protobuf", "psutil", "pyseccomp", "rich", "rustworkx", "scipy", "typer"),
)
_EXTRA = "rl"
# An allow-list, so that a stray file in a package's folder, such as a secret, is never published.
_SOURCE_NAME = re.compile(
    r"Makefile|py\.typed|[^.].*\.(pyi?|in|toml|proto|md|m?js|json|css|cc|cpp|h|svg|npz)"
)
_SKIPPED_FOLDERS = ("__pycache__", "_compiled", "node_modules")


@cache
def _get_stem() -> str:
    return f"hotel_arena-{metadata.version(DISTRIBUTION)}"


def get_wheel_name() -> str:
    return f"{_get_stem()}-py3-none-any.whl"


def get_install_command() -> str:
    """This works over plain HTTP: pip needs --trusted-host for an index, but not for a file's URL."""
    return f"pip install {settings.HOTEL_URL}{reverse('kit', args=[get_wheel_name()])}"


@cache
def list_kit_files() -> dict[str, Path]:
    """The kit's source files, by their paths in the wheel."""
    files: dict[str, Path] = {}
    for package in PACKAGES:
        spec = find_spec(package)
        assert spec is not None
        assert spec.origin is not None
        root = Path(spec.origin).parent
        files |= {path.relative_to(root.parent).as_posix(): path for path in _find_sources(root)}
    return {name: path for name, path in sorted(files.items()) if not name.startswith(EXCLUDED_PREFIXES)}


def _find_sources(folder: Path) -> list[Path]:
    found = []
    for path in folder.iterdir():
        if path.is_dir():
            is_data = path.resolve() == settings.HOTEL_DATA.resolve()
            if not (
                is_data or path.is_symlink() or path.name in _SKIPPED_FOLDERS or path.name.startswith(".")
            ):
                found += _find_sources(path)
        elif _SOURCE_NAME.fullmatch(path.name):
            found.append(path)
    return found


@cache
def build_wheel() -> bytes:
    """Every web process builds the same bytes, because the wheel holds no timestamps."""
    info = f"{_get_stem()}.dist-info"
    files = {name: path.read_bytes() for name, path in list_kit_files().items()}
    files[f"{info}/METADATA"] = _build_metadata().encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: hotel-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\nhotel = hotel_cli.main:main\n"
    files[f"{info}/RECORD"] = _build_record(files, f"{info}/RECORD")
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _build_metadata() -> str:
    # The kit has the full distribution's name and version, so pip does not replace a full installation.
    installed = metadata.metadata(DISTRIBUTION)
    lines = [
        "Metadata-Version: 2.1",
        *(f"{key}: {installed[key]}" for key in ("Name", "Version", "Requires-Python")),
    ]
    lines += ["Summary: The author's kit of Hotel Arena.", f"Provides-Extra: {_EXTRA}"]
    for requirement in metadata.requires(DISTRIBUTION) or []:
        extra = re.search(r"extra == ['\"](.+?)['\"]", requirement)
        if extra[1] == _EXTRA if extra else re.split(r"[^\w-]", requirement)[0] in DEPENDENCIES:
            lines.append(f"Requires-Dist: {requirement}")
    return "\n".join(lines) + "\n"


def _build_record(files: dict[str, bytes], record_name: str) -> bytes:
    record = io.StringIO()
    writer = csv.writer(record, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={digest}", len(content)])
    writer.writerow([record_name, "", ""])
    return record.getvalue().encode()
