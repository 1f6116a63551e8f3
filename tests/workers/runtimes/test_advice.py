"""A beginner's mistake fails the trial game with advice on how to fix it."""

import pytest

from hotel_contracts.packages import pack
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
        ({"bot.js": "require('lodash')"}, "no npm install"),
        ({"bot": b"\x7fELF, cut off"}, "link it statically"),
    ],
)
def test_a_common_mistake_gets_advice(tmp_path, files, advice):
    assert advice in get_trial_failure(files, tmp_path)


def test_any_other_gets_no_advice(tmp_path):
    detail = get_trial_failure({"bot.py": "1 / 0", "code.py": ""}, tmp_path)
    assert detail == "The bot exited with status 1 before it said hello to the referee."
