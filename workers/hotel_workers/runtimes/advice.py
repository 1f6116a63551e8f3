"""The way out of the faults that new authors meet most, told by what the bot printed last."""

import re
from pathlib import PurePosixPath
from typing import Final

from hotel_contracts.jobs import FaultReport
from hotel_contracts.packages import Package
from hotel_contracts.packages.errors import listed, shown
from hotel_engine import FaultKind
from hotel_workers.runtimes.kits.python import has_module

_LAST_LINES: Final = 30
"""Node prints its stack after the error, and Python before."""
_LAST_LETTERS: Final = 4000
_ALONE: Final = "A single file goes alone: to bring others, give the bot's folder."
_BY_LAST_WORDS: Final = {
    r"attempted relative import": (
        "The entry runs as a script. Import the files beside it with no dot: from helper import NAME"
    ),
    r"ModuleNotFoundError": (
        "A bot can import the standard library, NumPy, hotel_bot, hotel_engine and what lies beside its "
        f"entry. {_ALONE} Its files are: {{files}}."
    ),
    r"Cannot find (module|package)": (
        f"There is no npm install, so copy a library into the bot. {_ALONE} Its files are: {{files}}."
    ),
    r"FileNotFoundError|ENOENT": (
        f"Paths start at the top of the bot's folder, and case matters. {_ALONE} Its files are: {{files}}."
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
_ANSWERS: Final = {
    "python": "decide must return one of state.legal_actions() itself, not its index or None.",
    "javascript": "decide must return one of decision.actions itself, not its index or undefined.",
    "cpp": "decide must return the text() of one of decision.actions().",
}
_SEARCHED_LETTERS: Final = 100_000
_UNCAUGHT: Final = re.compile(
    # Python's traceback reaches the SDK's frame only if the bot did not catch the exception.
    r'^  File ".{0,300}client\.py", line \d+, in answers\n(  .*\n){1,200}\w.*'
    r"|^\w*Error\b.*\n(    at .*\n){0,9}    at \w+\.(start|end)Game .*"
    r"|^terminate called after throwing .*(\n  what\(\).*)?",
    re.MULTILINE,
)
EXCUSED: Final = (
    "It failed between games. That costs no game, but it is started again and forgets all it knew."
)


def advice_on(fault: FaultReport, output: str, program: Package) -> str:
    """A sentence or two for the author, or nothing. `output` is the bot's log of that game."""
    if fault.kind is FaultKind.ILLEGAL:
        return _what_to_return(fault.detail, program.manifest.language)
    if fault.kind not in (FaultKind.NO_START, FaultKind.CRASH):
        return ""
    if fault.kind is FaultKind.NO_START and "status 0 " in fault.detail:
        return "Its entry must start it. End the file with run(YourBot), as the starter of `hotel new` does."
    # The detail holds the last words of a bot whose log was full.
    said = (output + fault.detail)[-_LAST_LETTERS:]
    if hiding := _hiding_a_module(program, said):
        return f"The bot's {shown(hiding)} hides Python's own module of that name. Rename it."
    last_words = "\n".join(said.splitlines()[-_LAST_LINES:])
    for pattern, advice in _BY_LAST_WORDS.items():
        if re.search(pattern, last_words, re.MULTILINE):
            return advice.format(files=listed(set(program.files) - {"bot.toml"}))
    return ""


def excused_crash(output: str) -> str:
    """The end of an uncaught exception in the log of a game without a fault, or nothing.

    A bot that fails between games is quietly started again, so only its log shows it.
    """
    found = _UNCAUGHT.search(output[-_SEARCHED_LETTERS:])
    return found[0].rstrip() if found else ""


def _what_to_return(detail: str, language: str) -> str:
    if "is not an action" not in detail:
        return ""
    if language == "python" and detail.startswith('"<class '):
        return "decide returned a class. Make an action of it, with brackets: Pass()"
    return _ANSWERS.get(language, "")


def _hiding_a_module(program: Package, said: str) -> str:
    """A file beside the entry that is imported in place of the module which the error speaks of."""
    beside = PurePosixPath(program.manifest.entry).parent
    for path in map(PurePosixPath, program.files):
        module = path.parent if path.name == "__init__.py" else path.with_suffix("")
        if path.suffix == ".py" and module.parent == beside and has_module(module.name):  # noqa: SIM102
            if f"'{module.name}'" in said or re.search(rf'[/\\]{module.name}\.py", line \d+, in <mod', said):
                return str(path)
    return ""
