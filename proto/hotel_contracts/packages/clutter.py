"""What systems, editors and tools leave in a bot's folder, and is no part of the bot."""

import re
from collections import defaultdict
from collections.abc import Collection

_NAMES = frozenset(
    {
        "__macosx",
        "__pycache__",
        "node_modules",
        "venv",
        "thumbs.db",
        "desktop.ini",
        "pax_global_header",
        "icon\r",
    }
)
_ENDINGS = (".pyc", ".egg-info", "~", ":zone.identifier")
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_ENVIRONMENT_PARTS = _ENVIRONMENT_MARKS | {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
_OWN_WORK = re.compile(r"(bot|main)\.\w+", re.IGNORECASE)


def clutter_among(names: Collection[str]) -> set[str]:
    """Which of the names in one folder are left out, with all that lies beneath them."""
    if _ENVIRONMENT_MARKS.isdisjoint(names):
        return {name for name in names if _is_clutter(name)}
    if any(_OWN_WORK.fullmatch(name) for name in names):
        # `python -m venv .` makes the bot's own folder a virtual environment.
        return {name for name in names if _is_clutter(name) or name.lower() in _ENVIRONMENT_PARTS}
    return set(names)


def without_clutter(paths: Collection[str]) -> set[str]:
    """The paths of an archive's files that belong to the bot."""
    return _kept(paths, outermost=True)


def _kept(paths: Collection[str], *, outermost: bool) -> set[str]:
    beneath: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        name, _, rest = path.partition("/")
        beneath[name].append(rest)
    kept: set[str] = set()
    # The name of the folder that was packed says nothing about what is in it.
    wrapper = outermost and len(beneath) == 1 and all(all(rests) for rests in beneath.values())
    for name in beneath.keys() - (() if wrapper else clutter_among(beneath)):
        inner = [rest for rest in beneath[name] if rest]
        if len(inner) < len(beneath[name]):
            kept.add(name)
        if inner:
            kept.update(f"{name}/{rest}" for rest in _kept(inner, outermost=False))
    return kept


def _is_clutter(name: str) -> bool:
    # Hidden files include `.env`, which often holds secrets.
    return name.startswith(".") or name.lower() in _NAMES or name.lower().endswith(_ENDINGS)
