"""Advice on the failures that new authors meet most often, chosen by what the bot printed."""

import re
import zipfile
from pathlib import PurePosixPath
from typing import Final

from hotel_contracts.jobs import FaultReport
from hotel_contracts.packages import Manifest, Package
from hotel_contracts.packages.errors import escape, join_names
from hotel_contracts.packages.text import describe_lfs_pointers, is_lfs_pointer
from hotel_engine import FaultKind
from hotel_workers.runtimes.kits.python import is_importable
from hotel_workers.runtimes.missing_modules import explain_missing_module

_LAST_LINES: Final = 30
"""Node prints its stack after the error, and Python before."""
_LAST_CHARS: Final = 4000
_FILES: Final = "A single file goes alone: to include others, give the bot's folder. Its files are: {files}."
NO_BREAK_SPACES: Final = (
    "The source has no-break spaces or other invisible characters, as text pasted from a web page often "
    "does. Replace them with ordinary spaces."
)
_ADVICE_BY_PATTERN: Final = {
    r"^ +((\w+ *= *)?[!%]|pip install ).*\n( +\^+\n)?SyntaxError"
    r"|name '(get_ipython|display)' is not|No module named '(google\.colab|IPython)'": (
        "That line works only in a notebook. Remove the lines that start with !, % or pip, and those that "
        "use get_ipython, display or google.colab. A bot cannot install packages."
    ),
    r"invalid non-printable character": NO_BREAK_SPACES,
    r"attempted relative import": (
        "The entry runs as a script. Import the files beside it with no dot: from helper import NAME"
    ),
    r"Can't get attribute '\w+' on <module '__main__'": (
        "The pickle names a class of the script that saved it. Define or import that class in the entry."
    ),
    r"Cannot find module '(\.{1,2}[/\\]|/)": f"The bot imports a file that it does not have. {_FILES}",
    r"Cannot find (module|package)": f"There is no npm install, so copy a library into the bot. {_FILES}",
    r"UnsupportedClassVersionError": (
        "The jar was compiled for a later Java than this one. Compile it with --release 17, or send source."
    ),
    r"Could not find or load main class|Main method not found|NoClassDefFoundError": (
        "The entry needs public static void main(String[] args), and a jar needs every class that it uses."
    ),
    r"OutOfMemoryError|insufficient memory for the Java|runtime: out of memory|memory allocation of \d+ ": (
        "It asked for more memory than a bot may have."
    ),
    r"FileNotFound(Error|Exception)|NoSuchFileException|ENOENT": (
        f"Paths start at the top of the bot's folder, and case matters. {_FILES}"
    ),
    r"Read-only file system|EROFS": "A bot can write only under /tmp, and nothing there is kept.",
    r"EOF when reading a line": "A bot has no keyboard, so input() fails. Return the action from decide.",
    r"^\(Pdb\)": "To stop at breakpoint(), use hotel play --in-process --logs. Remove it to submit.",
    r"in __init__\n.*self\.game\b.*\n(.*\n)?AttributeError: .* 'game'": (
        "self.game is set just before start_game, so __init__ cannot use it."
    ),
    r"Non-UTF-8 code|\(unicode error\) 'utf-8'": "Save the file as UTF-8.",
    r"\[Errno 38\]": "This sandbox refuses that call. Where it has no cgroups, use threads, not processes.",
    r"Exec format error|^sandbox: .*not found|error while loading shared|GLIBC\w*_[\d.]+' not found": (
        "The program, or a library or interpreter that it names, cannot run here. "
        "Build it for Linux, and link it statically."
    ),
}
_RETURN_VALUE_ADVICE: Final = {
    "python": "decide must return one of state.legal_actions() itself, not its index or None.",
    "javascript": "decide must return one of decision.actions itself, not its index or undefined.",
    "cpp": "decide must return the text() of one of decision.actions().",
}
_MAX_LFS_POINTER_BYTES: Final = 1024
_MAX_SEARCH_CHARS: Final = 100_000
_UNCAUGHT_EXCEPTION: Final = re.compile(
    # Python's traceback reaches the SDK's frame only if the bot did not catch the exception.
    r'^  File ".{0,300}client\.py", line \d+, in \w*answer\w*\n(  .*\n){1,200}\w.*'
    r"|^\w*Error\b.*\n(    at .*\n){0,9}    at \w+\.(start|end)Game .*"
    r"|^terminate called after throwing .*(\n  what\(\).*)?"
    r'|^Exception in thread "main" .*\n(\tat .*\n){0,20}\tat \S+\.(start|end)Game\(.*'
    r"|^panic: .*\n(.*\n){0,40}?\S+\.(Start|End)Game\(.*\n.*"
    r"|^thread 'main' (\(\d+\) )?panicked at .*(\n(?!note: ).+)?",
    re.MULTILINE,
)
CRASH_BETWEEN_GAMES_NOTE: Final = (
    "It failed between games. That costs no game, but it is restarted and loses its state."
)


def get_advice(fault: FaultReport, output: str, program: Package) -> str:
    """Return a sentence or two for the author, or an empty string. `output` is the bot's log of the game."""
    if fault.kind is FaultKind.ILLEGAL:
        return _get_return_value_advice(fault.detail, program.manifest)
    if fault.kind not in (FaultKind.NO_START, FaultKind.CRASH):
        return ""
    if fault.kind is FaultKind.NO_START and "status 0 " in fault.detail:
        if program.manifest.uses_lines:
            return "If another file should play, name it as entry in bot.toml."
        return (
            f"Its entry, {escape(program.manifest.entry)}, must start it. End the file with run(YourBot), "
            "as the starter of `hotel new` does. If another file should play, name it as entry in bot.toml. "
            'If it speaks the line protocol, say so there: protocol = "lines"'
        )
    if program.manifest.uses_lines and "exited with status 0." in fault.detail:
        return "Keep reading lines, and answer every go, until the input ends."
    # If the bot's log was full, its last lines are in the fault's detail.
    tail = (output + fault.detail)[-_LAST_CHARS:]
    if shadowing := _find_shadowing_file(program, tail):
        return f"The bot's {escape(shadowing)} hides Python's own module of that name. Rename it."
    last_lines = "\n".join(tail.splitlines()[-_LAST_LINES:])
    for pattern, advice in _ADVICE_BY_PATTERN.items():
        if re.search(pattern, last_lines, re.MULTILINE):
            return advice.format(files=join_names(set(program.files) - {"bot.toml"}))
    return explain_missing_module(tail, program) or get_lfs_advice(program)


def find_crash_between_games(output: str) -> str:
    """Return the end of an uncaught exception in the log of a game with no fault, or an empty string.

    A bot that fails between games is silently restarted, so only its log shows the failure.
    """
    found = _UNCAUGHT_EXCEPTION.search(output[-_MAX_SEARCH_CHARS:])
    return found[0].rstrip() if found else ""


def get_lfs_advice(package: Package) -> str:
    with zipfile.ZipFile(package.path) as archive:
        small = [info.filename for info in archive.infolist() if info.file_size < _MAX_LFS_POINTER_BYTES]
        pointers = [path for path in small if is_lfs_pointer(archive.read(path))]
    return describe_lfs_pointers(pointers) if pointers else ""


def _get_return_value_advice(detail: str, manifest: Manifest) -> str:
    if "is not an action" not in detail:
        return ""
    if manifest.uses_lines:
        return "After @play, write the words that follow the price on an action line, or bid AMOUNT."
    if manifest.language == "python" and detail.startswith('"<class '):
        return "decide returned a class. Make an action of it, with brackets: Pass()"
    return _RETURN_VALUE_ADVICE.get(manifest.language, "")


def _find_shadowing_file(program: Package, tail: str) -> str:
    """Return a file next to the entry that shadows a module which the error mentions, if there is one."""
    folder = PurePosixPath(program.manifest.entry).parent
    for path in map(PurePosixPath, program.files):
        module = path.parent if path.name == "__init__.py" else path.with_suffix("")
        if path.suffix == ".py" and module.parent == folder and is_importable(module.name):  # noqa: SIM102
            if f"'{module.name}'" in tail or re.search(rf'[/\\]{module.name}\.py", line \d+, in <mod', tail):
                return str(path)
    return ""
