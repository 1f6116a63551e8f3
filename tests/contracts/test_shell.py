import json
import subprocess
import sys
from pathlib import PureWindowsPath

import pytest

from hotel_contracts import shell
from hotel_contracts.shell import format_command, format_variables

COMMON = [
    "my bot",
    "Zoë's",
    "a&b",
    "a,b",
    "@me",
    "(1)",
    "#1",
    "~",
    "*",
    "a;b",
    "-a.b",
    "50%",
    "C:\\bots\\a",
    "a|b",
]
WITHOUT_A_COMMON_SPELLING = [
    "$HOME",
    "it's `id`",
    'a "b"',
    "wow!",
    "a\\",
    "\\\\host\\share",
    "\u201cbot\u201d",
]


def test_sh_gives_a_program_the_words_that_were_quoted():
    words = [*COMMON, *WITHOUT_A_COMMON_SPELLING, "", "two\nlines"]
    command = format_command(
        sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words
    )
    assert json.loads(subprocess.check_output(["sh", "-c", command])) == words


@pytest.mark.parametrize("is_windows", [False, True])
def test_ordinary_names_get_the_double_quotes_that_all_three_shells_read(is_windows, monkeypatch):
    monkeypatch.setattr(shell, "_is_windows", lambda: is_windows)
    assert [format_command(word) for word in COMMON] == [f'"{word}"' for word in COMMON]
    words = (
        "hotel",
        "play",
        PureWindowsPath("C:\\bots\\zoë"),
        "house:random",
        "--from",
        "http://lab:8000/1.json",
    )
    assert format_command(*words) == "hotel play C:/bots/zoë house:random --from http://lab:8000/1.json"


def test_on_windows_the_rest_is_quoted_for_powershell(monkeypatch):
    monkeypatch.setattr(shell, "_is_windows", lambda: True)
    assert format_command("it's $5", "wow!", "my bot\\") == """'it''s $5' "wow!" "my bot/\""""


def test_variables_are_set_in_each_shells_own_way():
    lines = format_variables({"HOTEL_URL": "it's $here"})
    assert subprocess.check_output(["sh", "-c", f"{lines['sh'][0]}\nprintenv HOTEL_URL"]) == b"it's $here\n"
    assert lines["PowerShell"] == ["$env:HOTEL_URL = 'it''s $here'"]
    assert lines["cmd.exe"] == ['set "HOTEL_URL=it\'s $here"']
