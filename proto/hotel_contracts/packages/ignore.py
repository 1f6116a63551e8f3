"""The files that operating systems, editors and tools leave in a bot's folder, which a package omits."""

import re
from collections import defaultdict
from collections.abc import Collection

CARGO_CHECKSUMS = ".cargo-checksum.json"
_CARGO_FOLDER = ".cargo"
_CARGO_NAMES = frozenset({_CARGO_FOLDER, CARGO_CHECKSUMS})
_CARGO_SETTINGS = frozenset({"config", "config.toml"})
_TOOL_NAMES = frozenset({"__pycache__", "node_modules", "venv", "pax_global_header"})
_DESKTOP_NAMES = frozenset({"__macosx", "thumbs.db", "desktop.ini", "icon\r"})
_NAMES = _TOOL_NAMES | _DESKTOP_NAMES
_SUFFIXES = (".pyc", ".egg-info", "~", ":zone.identifier")
_VENV_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})
_VENV_CONTENTS = _VENV_MARKERS | {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
_BOT_FILE = re.compile(r"(bot|main)\.\w+", re.IGNORECASE)


def find_ignored_names(names: Collection[str], folder: str = "") -> set[str]:
    """Return the names in one folder that are ignored, along with everything under them."""
    if folder == _CARGO_FOLDER:  # It may also hold credentials.
        return set(names) - _CARGO_SETTINGS
    if _VENV_MARKERS.isdisjoint(names):
        needed = _CARGO_NAMES if "Cargo.toml" in names else ()
        return {name for name in names if _is_ignored(name) and name not in needed}
    if any(_BOT_FILE.fullmatch(name) for name in names):
        # `python -m venv .` makes the bot's own folder a virtual environment.
        return {name for name in names if _is_ignored(name) or name.lower() in _VENV_CONTENTS}
    return set(names)


def is_cargo_setting(path: str) -> bool:
    """Whether it is one of the hidden files that are kept for Cargo, which needs them for vendored crates."""
    return not _CARGO_NAMES.isdisjoint(path.split("/"))


def drop_ignored_paths(paths: Collection[str], *, outermost: bool = True, folder: str = "") -> set[str]:
    """Return those of an archive's paths that belong to the bot."""
    children: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        name, _, rest = path.partition("/")
        children[name].append(rest)
    included: set[str] = set()
    # A folder that wraps the whole bot is never ignored, whatever its name.
    is_wrapper = outermost and len(children) == 1 and all(all(rests) for rests in children.values())
    for name in children.keys() - (() if is_wrapper else find_ignored_names(children, folder)):
        inner = [rest for rest in children[name] if rest]
        if len(inner) < len(children[name]):
            included.add(name)
        if inner:
            kept = drop_ignored_paths(inner, outermost=False, folder="" if is_wrapper else name)
            included.update(f"{name}/{rest}" for rest in kept)
    return included


def _is_ignored(name: str) -> bool:
    # Hidden files include `.env`, which often holds secrets.
    return name.startswith(".") or name.lower() in _NAMES or name.lower().endswith(_SUFFIXES)
