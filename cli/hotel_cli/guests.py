"""An author's Python bot, played inside this process.

Two versions of a bot have modules and data files of the same names. So each call to a guest is made with its
own modules, working directory and `random` in place, as if it had the process to itself. Nothing confines it.
"""

import io
import os
import random
import shutil
import signal
import sys
import tempfile
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import NoReturn

import hotel_bot
from hotel_bot import Bot
from hotel_bot.bot import made_by
from hotel_cli.faults import describe
from hotel_contracts.packages import Package, unpack
from hotel_engine import Action, HotelError, State, parse_action
from hotel_workers.runtimes.kits.python import has_module


class _Ran(BaseException):
    """The bot's script has reached `run`, which would not return before the last game."""

    def __init__(self, make: Callable[[], Bot]) -> None:
        self.make = make


class Guest(Bot):
    """Made anew for each sitting, from a new copy of the bot, so that it remembers no deal."""

    def __init__(self, name: str, program: Package, *, heard: bool) -> None:
        self._name, self._heard = name, heard
        if callable(signal.getsignal(signal.SIGINT)):
            # The referee's loop would put Ctrl-C off until the bot returns, which it may never do.
            signal.signal(signal.SIGINT, signal.default_int_handler)
        scratch = tempfile.mkdtemp(prefix="hotel-guest-")
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._folder = Path(scratch, "bot")
        unpack(program, self._folder)
        self._entry = self._folder / program.manifest.entry
        self._modules: dict[str, ModuleType | None] = dict.fromkeys(_module_names(program))
        self._path = [str(self._entry.parent), *sys.path]
        self._argv = [program.manifest.entry]
        self._random = random.Random().getstate()
        with self._as_host():
            self._bot = self._load()

    def start_game(self, state: State) -> None:
        # Its own list of steps: the referee's becomes the replay.
        self._bot.game = replace(self.game, steps=[])
        self._told = 0
        with self._as_host(state):
            self._bot.start_game(state.copy())

    def decide(self, state: State) -> Action:
        self._tell_steps()
        with self._as_host(state):
            answer: object = self._bot.decide(state.copy())
        try:
            action = answer if isinstance(answer, Action) else str(answer)
            # Through the notation, as over the wire, so that NumPy's numbers pass here too.
            action = parse_action(str(action))
            state.price(action)
        except HotelError as error:
            raise self._failure(f"Its answer is illegal. {error}", state) from None
        return action

    def end_game(self, state: State) -> None:
        self._tell_steps()
        with self._as_host(state):
            self._bot.end_game(state.copy())

    def _tell_steps(self) -> None:
        self._bot.game.steps += self.game.steps[self._told :]
        self._told = len(self.game.steps)

    def _load(self) -> Bot:
        script = sys.modules["__main__"] = ModuleType("__main__")
        script.__file__ = str(self._entry)
        real_run, hotel_bot.run = hotel_bot.run, _catch
        try:
            exec(compile(self._entry.read_bytes(), self._entry, "exec", dont_inherit=True), vars(script))
        except _Ran as ran:
            make = ran.make
        else:
            raise RuntimeError("The script ended without calling hotel_bot.run(YourBot).")
        finally:
            hotel_bot.run = real_run
        # Outside the handler, or an error in the bot's `__init__` would be chained to `_Ran`.
        return made_by(make)

    @contextmanager
    def _as_host(self, state: State | None = None) -> Iterator[None]:
        folder, streams = Path.cwd(), (sys.stdout, sys.stderr)
        # Never standard output, which may be carrying JSON.
        sys.stdout = sys.stderr = sys.stderr if self._heard else io.StringIO()
        os.chdir(self._folder)
        random.setstate(self._random)
        self._swap_imports()
        try:
            yield
        except (Exception, SystemExit) as error:
            raise self._failure(self._traceback(error), state) from None
        finally:
            self._swap_imports()
            self._random = random.getstate()
            os.chdir(folder)
            sys.stdout, sys.stderr = streams

    def _swap_imports(self) -> None:
        sys.path, self._path = self._path, sys.path
        sys.argv, self._argv = self._argv, sys.argv
        for name, waiting in self._modules.items():
            self._modules[name] = sys.modules.pop(name, None)
            if waiting is not None:
                sys.modules[name] = waiting

    def _traceback(self, error: BaseException) -> str:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
        return "".join(report.format()).replace(f"{self._folder}{os.sep}", "").rstrip()

    def _failure(self, what: str, state: State | None) -> HotelError:
        position = ["The position:", *(f"  {line}" for line in describe(state))] if state else []
        advice = "Without --in-process, a fault costs one game and comes with a command that repeats it."
        return HotelError("\n".join([f"{self._name} failed.", what, *position, advice]))


def _catch(make_bot: Callable[[], Bot]) -> NoReturn:
    raise _Ran(make_bot)


def _module_names(program: Package) -> set[str]:
    """Every name under which a file of the bot may be imported: from beside the entry, or from a folder."""
    names = {"__main__"}
    root = PurePosixPath(program.manifest.entry).parent
    packages = {PurePosixPath(file).parent for file in program.files if file.endswith("/__init__.py")}
    for path in map(PurePosixPath, program.files):
        if path.suffix != ".py":
            continue
        # A bot may add any plain folder of its own to sys.path, such as one of vendored libraries.
        for top in (folder for folder in path.parents if folder == root or folder not in packages):
            parts = path.relative_to(top).with_suffix("").parts
            if not has_module(parts[0]):
                names.update(".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    return names
