"""A beginner's mistake fails the trial game with advice on how to fix it."""

from pathlib import Path

import pytest

import hotel_cli
from hotel_contracts.packages import pack
from hotel_workers.runtimes.advice import find_crash_between_games
from hotel_workers.trial import build_and_test
from tests.contracts.packages.uploads import LFS_POINTER
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, get_sandbox, write_files

FORGETS_TO_RETURN = "const { Bot, run } = require('hotel-bot');\nrun(class extends Bot { decide() {} });"


def get_trial_failure(files, tmp_path):
    package = pack(write_files(tmp_path / "bot", files), tmp_path / "upload.zip", GENEROUS_LIMITS)
    (fault,) = build_and_test(package, tmp_path / "program.zip", GENEROUS_LIMITS, get_sandbox()).trial.faults
    return fault.detail


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"bot.py": "class Eager: ..."}, "End the file with run(YourBot)"),
        ({"bot.py": "import odds", "odds.py": "from .dice import SIX", "dice.py": ""}, "with no dot"),
        ({"bot.py": "%matplotlib inline\n" + EAGER}, "only in a notebook"),
        ({"bot.py": "pip install numpy\n" + EAGER}, "only in a notebook"),
        ({"bot.py": "get_ipython().system('pip install numpy')\n" + EAGER}, "only in a notebook"),
        ({"bot.py": "from google.colab import drive\n" + EAGER}, "only in a notebook"),
        ({"bot.py": EAGER.replace("import Bot", "import\xa0Bot")}, "no-break spaces"),
        ({"bot.py": "import numpy; numpy.load('w.npy')", "w.npy": LFS_POINTER}, "Git LFS pointer in w.npy"),
        ({"bot.py": "import pickle; pickle.loads(b'c__main__\\nNet\\n.')"}, "import that class in the entry"),
        ({"bot.py": "import odds"}, "A single file goes alone"),
        ({"bot.py": "open('Six')", "six": "", "{files}": ""}, "Its files are: bot.py, six, {files}."),
        ({"bot.py": "open('log', 'w')"}, "only under /tmp"),
        ({"bot.py": "input()"}, "no keyboard"),
        ({"bot.py": "print('x' * 2**21); input()"}, "no keyboard"),
        ({"bot.py": "import random\n" + EAGER, "random.py": ""}, "random.py hides"),
        ({"bot.py": EAGER.replace("state.legal_actions()[-1]", "0")}, "not its index"),
        ({"bot.py": EAGER.replace("state.legal_actions()[-1]", "Eager")}, "with brackets"),
        ({"bot.py": "breakpoint()\npass"}, "--in-process --logs"),
        ({"bot.py": "class A:\n  def __init__(self): self.game\nA()"}, "__init__ cannot use it"),
        ({"bot.py": "'café'".encode("cp1252")}, "Save the file as UTF-8"),
        ({"bot.js": FORGETS_TO_RETURN}, "one of decision.actions itself"),
        (
            {"bot.py": "print('@ready')\nwhile input() != 'go': pass\nprint('@play 0'); input()"},
            "After @play",
        ),
        ({"bot.py": "print('@ready')\nwhile input() != 'go': pass"}, "Keep reading lines"),
        ({"bot.js": "require('lodash')"}, "no npm install"),
        ({"bot.js": "require('./hotel.js')"}, "imports a file that it does not have"),
        ({"bot": b"\x7fELF, cut off"}, "link it statically"),
    ],
)
def test_a_common_mistake_gets_advice(tmp_path, files, advice):
    assert advice in get_trial_failure(files, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("entry", ["java/Bot.java", "rust/src/main.rs", "go/main.go", "cpp/bot.cpp"])
def test_a_starters_entry_without_its_kit_is_told_to_bring_the_folder(tmp_path, entry):
    source = Path(hotel_cli.__file__).with_name("starters") / entry
    package = pack(source, tmp_path / "upload.zip", GENEROUS_LIMITS)
    built = build_and_test(package, tmp_path / "program.zip", GENEROUS_LIMITS, get_sandbox())
    assert built.build_error.endswith("give the project's folder or a zip of it.")


def test_any_other_gets_no_advice(tmp_path):
    detail = get_trial_failure({"bot.py": "1 / 0", "code.py": ""}, tmp_path)
    assert detail == "The bot exited with status 1 before it said hello to the referee."


@pytest.mark.parametrize(
    "crash",
    [
        'Exception in thread "main" java.lang.IndexOutOfBoundsException: Index 3\n'
        "\tat java.base/java.util.ImmutableCollections$ListN.get(ImmutableCollections.java:680)\n"
        "\tat Bot.endGame(Bot.java:6)",
        "panic: runtime error: index out of range [9] with length 2\n\ngoroutine 1 [running]:\n"
        "main.(*MyBot).EndGame(0xc0000ba000, 0x12?, 0x58aa58?)\n\t/tmp/bot/main.go:84 +0x65",
        "thread 'main' (18203) panicked at src/main.rs:15:80:\nindex out of bounds: the len is 2",
        "thread 'main' panicked at 'index out of bounds', src/main.rs:15:80",
    ],
    ids=["java", "go", "rust", "rust 1.63"],
)
def test_a_kits_crash_between_games_is_found_in_its_log(crash):
    assert find_crash_between_games(f"thinking\n{crash}\nnote: more follows\n") == crash
