"""Runs a Python bot's entry as its author does: python launch.py ENTRY PACKAGE HIDDEN

That is `python ENTRY` if PACKAGE is empty, and otherwise like `python -m`, with the entry in that package.
HIDDEN names standard modules, with commas. The bot has files with those names, and never imports them.
`hotel_workers.runtimes.python_layout` works both out.

This file is run as a script and imports almost nothing, because a bot may bring its own copy of any module.
"""

# ruff: noqa: PTH113, PTH118, PTH120
import builtins
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

FORMER_NAMES = ("main", "Main", "Bot")
"""An entry with one of these names is stored as bot.py, but a pickle still asks for its old name."""


class _StandardModuleFinder:
    """Gives libraries the standard module, where one of the bot's files has the same name."""

    def __init__(self, names: list[str], top: str) -> None:
        self._names, self._top = names, top

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._names:
            return None
        caller = sys._getframe(1)
        while caller.f_back and caller.f_globals.get("__name__", "").startswith(("importlib", "_frozen")):
            caller = caller.f_back
        if caller.f_code.co_filename.startswith(self._top):
            return None  # The bot does import it, by a name that it computes or unpickles.
        return PathFinder.find_spec(
            name, [each for each in sys.path if not f"{each}{os.sep}".startswith(self._top)]
        )


class _PackageFinder:
    """Finds the entry's package and those around it. The outermost may have lost its name in the upload."""

    def __init__(self, package: str, folder: str) -> None:
        self._folders = {}
        while package:
            self._folders[package] = folder
            package, folder = package.rpartition(".")[0], os.path.dirname(folder)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._folders:
            return None
        init = os.path.join(self._folders[name], "__init__.py")
        spec = _make_spec(name, init) if os.path.isfile(init) else ModuleSpec(name, None)
        spec.submodule_search_locations = [self._folders[name]]
        return spec


class _ProjectFinder:
    """Finds what `python -m` or an installed project would. It is asked last, so it replaces no module."""

    def __init__(self, entry: str, top: str) -> None:
        self._entry = entry
        self._roots = [os.path.dirname(entry)]
        while len(self._roots[-1]) > len(top):
            self._roots.append(os.path.dirname(self._roots[-1]))
        self._roots.append(os.path.join(top, "src"))

    def find_spec(self, name: str, path: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        if path is None and (spec := PathFinder.find_spec(name, self._roots)):
            return spec
        folder, file = os.path.split(self._entry)
        if file == "bot.py" and name.rpartition(".")[2] in FORMER_NAMES and (path is None or folder in path):
            return _make_spec(name, self._entry)
        return None


def _make_spec(name: str, file: str) -> ModuleSpec:
    spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
    spec.has_location = True
    return spec


def execute(entry: str, package: str, hidden: str) -> None:
    """Set up imports for the bot in the working directory, and execute its entry as `__main__`."""
    top, path = os.path.realpath("."), os.path.realpath(entry)
    folder = os.path.dirname(path)
    if package:
        sys.meta_path.insert(0, _PackageFinder(package, folder))
    else:
        sys.path.insert(0, folder)
    if hidden:
        sys.meta_path.insert(0, _StandardModuleFinder(hidden.split(","), top + os.sep))
    sys.meta_path.append(_ProjectFinder(path, top))

    sys.argv[:] = [entry]
    main = sys.modules["__main__"] = type(sys)("__main__")
    loader = SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __builtins__=builtins, __loader__=loader, __package__=package or None)
    exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), vars(main))


def launch(entry: str, package: str, hidden: str) -> None:
    """Like `execute`, but an exception ends the program with a traceback that has only the bot's frames."""
    try:
        execute(entry, package, hidden)
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # This file's own folder.
    launch(*sys.argv[1:])
