"""An author's Python bot, played inside this process.

Two versions of a bot have modules and data files with the same names. Each call into a bot therefore swaps in
its own modules, working directory and `random` state, as if it had the process to itself. It has no sandbox.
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
from typing import Any, NoReturn

import hotel_bot
from hotel_bot import Bot, launch
from hotel_bot.bot import create_bot
from hotel_cli.terminal import format_position
from hotel_contracts.packages import Package, unpack
from hotel_engine import Action, HotelError, State, parse_action
from hotel_workers.runtimes.kits.python import is_importable
from hotel_workers.runtimes.python_layout import detect_layout


class _RunCalled(BaseException):
    """Stops the bot's script at its call to `run`, which would otherwise block until the last game."""

    def __init__(self, make: Callable[[], Bot]) -> None:
        self.make = make


class InProcessBot(Bot):
    """Created for each sitting from a fresh copy of the bot's files, so that it cannot remember a deal."""

    def __init__(self, name: str, program: Package, *, show_output: bool) -> None:
        self._name, self._show_output = name, show_output
        if callable(signal.getsignal(signal.SIGINT)):
            # The referee's loop would delay Ctrl-C until the bot returns, which may never happen.
            signal.signal(signal.SIGINT, signal.default_int_handler)
        scratch = tempfile.mkdtemp(prefix="hotel-bot-")
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._folder = Path(scratch, "bot").resolve()
        unpack(program, self._folder)
        self._entry = program.manifest.entry
        self._layout = detect_layout(self._folder, self._entry)
        names = _list_module_names(program, self._layout.package)
        self._modules: dict[str, ModuleType | None] = dict.fromkeys(names)
        self._path, self._meta_path, self._argv = list(sys.path), list(sys.meta_path), list(sys.argv)
        # The cache knows a relative folder on sys.path by its name alone, and each bot has its own.
        self._importers: dict[str, Any] = {}
        self._random = random.Random().getstate()
        with self._bot_context():
            self._bot = self._load()

    def start_game(self, state: State) -> None:
        # The bot gets its own list of steps, because the referee's list becomes the replay.
        self._bot.game = replace(self.game, steps=[])
        self._steps_sent = 0
        with self._bot_context(state):
            self._bot.start_game(state.copy())

    def decide(self, state: State) -> Action:
        self._send_new_steps()
        with self._bot_context(state):
            answer: object = self._bot.decide(state.copy())
        try:
            action = answer if isinstance(answer, Action) else str(answer)
            # Parse the notation again, as the gRPC path does, so that NumPy numbers are accepted too.
            action = parse_action(str(action))
            state.price(action)
        except HotelError as error:
            raise self._make_error(f"Its answer is illegal. {error}", state) from None
        return action

    def end_game(self, state: State) -> None:
        self._send_new_steps()
        with self._bot_context(state):
            self._bot.end_game(state.copy())

    def _send_new_steps(self) -> None:
        self._bot.game.steps += self.game.steps[self._steps_sent :]
        self._steps_sent = len(self.game.steps)

    def _load(self) -> Bot:
        real_run, hotel_bot.run = hotel_bot.run, _intercept_run
        try:
            launch.execute(self._entry, *self._layout)
        except _RunCalled as call:
            make = call.make
        else:
            raise RuntimeError("The script ended without calling hotel_bot.run(YourBot).")
        finally:
            hotel_bot.run = real_run
        # Called outside `except`, so that an error in the bot's `__init__` is not chained to `_RunCalled`.
        return create_bot(make)

    @contextmanager
    def _bot_context(self, state: State | None = None) -> Iterator[None]:
        folder, streams = Path.cwd(), (sys.stdout, sys.stderr)
        # The bot never prints to standard output, which may be carrying JSON.
        sys.stdout = sys.stderr = sys.stderr if self._show_output else io.StringIO()
        os.chdir(self._folder)
        random.setstate(self._random)
        self._swap_imports()
        try:
            yield
        except (Exception, SystemExit) as error:
            raise self._make_error(self._format_traceback(error), state) from None
        finally:
            self._swap_imports()
            self._random = random.getstate()
            os.chdir(folder)
            sys.stdout, sys.stderr = streams

    def _swap_imports(self) -> None:
        sys.path, self._path = self._path, sys.path
        sys.meta_path, self._meta_path = self._meta_path, sys.meta_path
        sys.path_importer_cache, self._importers = self._importers, sys.path_importer_cache
        sys.argv, self._argv = self._argv, sys.argv
        for name, module in self._modules.items():
            self._modules[name] = sys.modules.pop(name, None)
            if module is not None:
                sys.modules[name] = module

    def _format_traceback(self, error: BaseException) -> str:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [
            frame for frame in report.stack if frame.filename not in (__file__, launch.__file__)
        ]
        return "".join(report.format()).replace(f"{self._folder}{os.sep}", "").rstrip()

    def _make_error(self, cause: str, state: State | None) -> HotelError:
        position = ["The position:", format_position(state)] if state else []
        advice = "Without --in-process, a fault costs one game and comes with a command that reproduces it."
        return HotelError("\n".join([f"{self._name} failed.", cause, *position, advice]))


def _intercept_run(make_bot: Callable[[], Bot]) -> NoReturn:
    raise _RunCalled(make_bot)


def _list_module_names(program: Package, package: str) -> set[str]:
    """Every module name under which one of the bot's files could be imported."""
    names: set[str] = set()
    root = PurePosixPath(program.manifest.entry).parent
    packages = {PurePosixPath(file).parent for file in program.files if file.endswith("/__init__.py")}
    for path in map(PurePosixPath, program.files):
        if path.suffix != ".py":
            continue
        # A bot may add any of its non-package folders to sys.path, such as one with vendored libraries.
        for top in (folder for folder in path.parents if folder == root or folder not in packages):
            parts = path.relative_to(top).with_suffix("").parts
            if not is_importable(parts[0]):
                names.update(".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    for name in list(names):
        if name.rpartition(".")[2] == "bot":
            names.update(name.removesuffix("bot") + former for former in launch.FORMER_NAMES)
    if outermost := package.partition(".")[0]:
        names |= {outermost, *(f"{outermost}.{name}" for name in names)}
    return names | {"__main__"}
