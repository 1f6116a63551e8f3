"""The author's kit: a wheel for any system, made from the installed packages with no build tools."""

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
    "hotel_proto",
    "hotel_scoring",
    "hotel_viewer",
    "hotel_workers",
)
FOR_OPERATORS = (
    *(f"hotel_cli/commands/{name}.py" for name in ("admin", "scheduler", "up", "web", "worker")),
    "hotel_cli/hosting/",
    "hotel_workers/worker/",
    "hotel_scoring/collusion",
    "hotel_scoring/matchmaking.py",
    "hotel_scoring/ratings",
)
"""The starts of the paths that are left out, along with all that only they depend on."""
NEEDS = (
    *("grpcio", "httpx", "msgspec", "mypy-extensions", "numpy", "platformdirs"),
    *("protobuf", "psutil", "pyseccomp", "rich", "rustworkx", "typer"),
)
_EXTRA = "rl"
# Only what is known to be source, so that nothing which merely lies in a package's folder is published.
_SOURCE = re.compile(r"Makefile|py\.typed|[^.].*\.(pyi?|in|toml|proto|md|m?js|json|css|cc|cpp|h|svg)")
_NOT_SOURCE = ("__pycache__", "_compiled", "node_modules")


@cache
def _stem() -> str:
    return f"hotel_arena-{metadata.version(DISTRIBUTION)}"


def kit_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


def install_command() -> str:
    """pip asks for --trusted-host only of an index, not of a file's own address."""
    return f"pip install {settings.HOTEL_URL}{reverse('kit', args=[kit_name()])}"


@cache
def kit_files() -> dict[str, Path]:
    """By their paths in the wheel."""
    files: dict[str, Path] = {}
    for package in PACKAGES:
        spec = find_spec(package)
        assert spec is not None
        assert spec.origin is not None
        root = Path(spec.origin).parent
        files |= {path.relative_to(root.parent).as_posix(): path for path in _sources(root)}
    return {name: path for name, path in sorted(files.items()) if not name.startswith(FOR_OPERATORS)}


def _sources(folder: Path) -> list[Path]:
    found = []
    for path in folder.iterdir():
        if path.is_dir():
            is_data = path.resolve() == settings.HOTEL_DATA.resolve()
            if not (is_data or path.is_symlink() or path.name in _NOT_SOURCE or path.name.startswith(".")):
                found += _sources(path)
        elif _SOURCE.fullmatch(path.name):
            found.append(path)
    return found


@cache
def kit_wheel() -> bytes:
    """The same bytes from every web process, since nothing in it is dated."""
    info = f"{_stem()}.dist-info"
    files = {name: path.read_bytes() for name, path in kit_files().items()}
    files[f"{info}/METADATA"] = _metadata().encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: hotel-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\nhotel = hotel_cli.main:main\n"
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _metadata() -> str:
    # It has the whole distribution's name and version, so pip leaves a whole installation as it is.
    installed = metadata.metadata(DISTRIBUTION)
    lines = [
        "Metadata-Version: 2.1",
        *(f"{key}: {installed[key]}" for key in ("Name", "Version", "Requires-Python")),
    ]
    lines += ["Summary: The author's kit of Hotel Arena.", f"Provides-Extra: {_EXTRA}"]
    for requirement in metadata.requires(DISTRIBUTION) or []:
        extra = re.search(r"extra == ['\"](.+?)['\"]", requirement)
        if extra[1] == _EXTRA if extra else re.split(r"[^\w-]", requirement)[0] in NEEDS:
            lines.append(f"Requires-Dist: {requirement}")
    return "\n".join(lines) + "\n"


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    record = io.StringIO()
    writer = csv.writer(record, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={digest}", len(content)])
    writer.writerow([own_name, "", ""])
    return record.getvalue().encode()
