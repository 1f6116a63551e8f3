"""Telling an author whether the engine is compiled. pip hides what a build prints, so it cannot."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import hotel_engine
from hotel_cli.terminal import echo_err

_COMPILERS = {
    "win32": "the Build Tools for Visual Studio, with C++",
    "darwin": "Apple's tools, with xcode-select --install",
}


def describe_engine() -> str:
    if not hotel_engine.COMPILED:
        return "the engine runs as plain Python, which is slower"
    if not _is_kit():
        return "the engine runs as machine code"
    from importlib.metadata import distribution

    is_prebuilt = distribution("hotel-arena").read_text("extra_metadata/prebuilt") is not None
    origin = "came ready-made from the arena" if is_prebuilt else "was compiled during installation"
    return f"the engine runs as machine code, which {origin}"


def advise_on_engine() -> str:
    """How to get the compiled engine. Empty if it is running."""
    if hotel_engine.COMPILED:
        return ""
    if not _is_kit():
        return "For a faster engine, install Hotel Arena again where there is a C compiler."
    compiler = _COMPILERS.get(sys.platform, "a C compiler and Python's headers")
    return (
        f"For playouts about 50 times faster, install {compiler}, or use a Python that the arena's guide "
        "lists. Then run the guide's install command with --force-reinstall --no-cache-dir."
    )


def announce_engine_once() -> None:
    """On the first use of an installed kit, say which engine it has."""
    if not _is_kit():
        return
    from hotel_workers.cache import cache_path

    # Installing again writes this file anew, and may bring another engine.
    marker = cache_path("announced", [f"{__file__} {Path(__file__).stat().st_mtime_ns}".encode()])
    with suppress(OSError):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch(exist_ok=False)
        echo_err(
            f"In this kit, {describe_engine()}. {advise_on_engine()}".strip(),
            "" if hotel_engine.COMPILED else "yellow",
        )


def _is_kit() -> bool:
    return find_spec("hotel_cli.hosting") is None
