"""Replaces the set of extra libraries. The old set stays on offer until the new one is whole and works."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Final

import msgspec

from hotel_contracts.libraries.offers import Library
from hotel_contracts.limits import MIB, Limits
from hotel_contracts.runtimes import known_runtimes
from hotel_engine import HotelError
from hotel_workers.launching import Command, LaunchError
from hotel_workers.libraries import contents, wheels_only
from hotel_workers.runtimes.kits.python import get_interpreter, make_sandbox_setup
from hotel_workers.runtimes.library_sets import (
    SET_PREFIX,
    LibrarySet,
    delete_unused_sets,
    get_current_link,
    list_sdk_libraries,
    lock_folder,
)
from hotel_workers.sandbox import Sandbox

RECOMMENDED: Final = Path(__file__).with_name("recommended.txt")

_SHOWN_LINES: Final = 20
# Each argument lists one library's modules. One must import: some wheels ship their tests or examples too.
_IMPORT_ALL: Final = """
import sys, hotel_bot.client, numpy
for modules in sys.argv[1:]:
    for module in modules.split(","):
        try:
            __import__(module)
            break
        except Exception as error:
            failure = f"import {module}: {type(error).__name__}: {error}"
    else:
        sys.exit(failure)
"""


def install_libraries(files: Sequence[Path], say: Callable[[str], None]) -> tuple[Library, ...]:
    """Offer what these requirements files name, instead of the current set. Raises `HotelError`."""
    if missing := [file for file in files if not file.is_file()]:
        raise HotelError(
            f"There is no file {missing[0]}. Give a requirements file, with a library on each line."
        )
    with _change_sets() as link:
        draft = LibrarySet(Path(tempfile.mkdtemp(prefix=SET_PREFIX, dir=link.parent)))
        say("Downloading and unpacking ...")
        _run_pip(files, draft)
        inventory = contents.take_inventory(draft.packages)
        if not inventory.libraries:
            raise HotelError("That names no extra library. To offer none, run: hotel libraries remove")
        say("Compiling bytecode ...")
        contents.prepare_for_sandboxes(draft.packages)
        draft.inventory_file.write_bytes(msgspec.json.encode(inventory))
        draft.inventory_file.chmod(0o644)
        draft.folder.chmod(0o755)
        _try_imports(draft, say)
        _flush_to_disk(draft.folder)
        (draft.folder / "link").symlink_to(draft.folder.name)
        (draft.folder / "link").replace(link)
    return inventory.libraries


def remove_libraries() -> None:
    with _change_sets() as link:
        link.unlink(missing_ok=True)


@contextmanager
def _change_sets() -> Iterator[Path]:
    """Yield the link to the current set. Afterwards, delete whatever is neither current nor in use."""
    if sys.platform != "linux":
        raise HotelError("These libraries are for the sandbox, which needs Linux. Here, use pip install.")
    link = get_current_link()
    try:
        with ExitStack() as stack:
            link.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(lock_folder(link.parent, exclusive=True))
            stack.callback(delete_unused_sets)
            delete_unused_sets()
            yield link
    except BlockingIOError:
        raise HotelError("Another hotel libraries command is running. Try again when it ends.") from None
    except OSError as error:
        raise HotelError(f"Cannot write in {link.parent}: {error.strerror}. See HOTEL_CACHE.") from None


def _run_pip(files: Sequence[Path], draft: LibrarySet) -> None:
    if not find_spec("pip"):
        raise HotelError(f"This needs pip. Install it: {sys.executable} -m ensurepip")
    pins = [f"{library.name}=={library.version}" for library in list_sdk_libraries() if library.version]
    draft.packages.mkdir()
    # pip unpacks here, so that a small /tmp is no obstacle and an interrupted install leaves nothing there.
    with tempfile.TemporaryDirectory(dir=draft.folder) as scratch:
        constraints = Path(scratch, "sdk.txt")
        constraints.write_text("\n".join(pins))
        result = subprocess.run(
            [
                *(sys.executable, "-P", wheels_only.__file__, "install", "--only-binary=:all:", "--no-user"),
                *("--no-compile", "--no-input", "--disable-pip-version-check", "--progress-bar=off"),
                *(f"--target={draft.packages}", f"--constraint={constraints}"),
                *(f"--requirement={file}" for file in files),
            ],
            env={**os.environ, "TMPDIR": scratch, "PIP_ROOT_USER_ACTION": "ignore"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    if result.returncode:
        raise HotelError(_explain_failure(result.stdout, pins))


def _explain_failure(output: str, pins: Sequence[str]) -> str:
    advice = ""
    if wheels_only.REFUSAL in output or "No matching distribution" in output:
        advice = (
            "Only wheels are installed, because a build would run the library's code outside a sandbox. "
            "If it has none and you trust it, make one with pip wheel, and name that file."
        )
    elif "(constraint)" in output:
        advice = f"The libraries must accept those of the SDK, so do not pin others: {', '.join(pins)}."
    lines = output.strip().splitlines()
    first_error = next((index for index, line in enumerate(lines) if "ERROR" in line), 0)
    shown = lines[max(first_error, len(lines) - _SHOWN_LINES) :]
    return "\n".join(["pip failed, so the libraries on offer have not changed.", *shown, advice]).strip()


def _try_imports(draft: LibrarySet, say: Callable[[str], None]) -> None:
    try:
        sandbox = Sandbox.open()
    except LaunchError as error:
        # An image is built without the right to make one.
        say(f"The libraries were not tried, because there is no sandbox here. {error}")
        return
    say("Importing them in a sandbox ...")
    requested = contents.list_requested(draft.packages)
    modules = [",".join(each.modules) for each in draft.libraries if each.modules and each.name in requested]
    setup = make_sandbox_setup(draft)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bot")
        folder.mkdir()
        argv = (get_interpreter(sandboxed=True), "-c", _IMPORT_ALL, *modules)
        command = Command(argv, folder, {**known_runtimes()["python"].env, **setup.env}, setup.mounts)
        result = sandbox.run(command, Limits.from_environment(), io.BytesIO(), MIB)
    if result.exit_status != 0:
        cause = result.log.strip()[-2000:] or f"Python ended with status {result.exit_status}."
        raise HotelError(f"The libraries fail in a sandbox, so those on offer have not changed.\n{cause}")


def _flush_to_disk(folder: Path) -> None:
    """After a power cut, the link must not name a set whose files were never written."""
    subprocess.run(["sync", "--file-system", folder], check=False)
