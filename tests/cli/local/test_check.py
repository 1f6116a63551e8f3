"""`hotel check`."""

import json

import pytest

from hotel_workers.launching import LaunchError
from hotel_workers.sandbox import Sandbox
from tests.cli.runner import run_hotel
from tests.contracts.packages.uploads import BOT, zipped
from tests.workers.runtimes.helpers import write_files


@pytest.fixture
def check(tmp_path, capfd):
    return lambda files, *options: run_hotel(capfd, "check", write_files(tmp_path / "bot", files), *options)


def test_a_new_bot_passes_in_the_sandbox(tmp_path, capfd):
    run_hotel(capfd, "new", tmp_path)
    result = run_hotel(capfd, "check", tmp_path)
    assert result.status == 0
    assert "Sandboxed" in result.out
    assert "Passed." in result.out


def test_an_exception_fails_with_its_traceback_and_output_stays_text(check):
    result = check({"bot.py": BOT.replace(b"return state", b"print('\\x1b[2J[red]'); return 1 / 0, state")})
    assert result.status == 1
    assert 'File "/bot/bot.py", line 5, in decide' in result.out
    assert "ZeroDivisionError" in result.out
    assert r"\x1b[2J[red]" in result.out
    assert "crash" in result.out


def test_an_import_that_only_the_laptop_has_fails_as_in_the_arena(check):
    result = check({"bot.py": b"import django\n" + BOT}, "--json")
    verdict = json.loads(result.out)
    assert (result.status, verdict["passed"], verdict["sandboxed"]) == (1, False, True)
    assert "No module named 'django'" in verdict["trial_log"]
    assert "The sandbox has no library django" in verdict["message"]


def test_without_a_sandbox_or_any_program_it_says_so_and_names_such_imports(check, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOTEL_PORTABLE", "1")
    result = check(
        {"bot.py": b"import odds, json\n" + BOT, "odds.py": "import msgspec", "train.py": "import torch"}
    )
    assert result.status == 0
    assert "Not sandboxed" in result.out
    assert "It imports msgspec, which an arena does not have" in result.out


def test_without_a_sandbox_a_python_entry_may_be_made_by_the_build(check, monkeypatch, tmp_path):
    def none():
        raise LaunchError("This is a laptop.")

    monkeypatch.setattr(Sandbox, "open", none)
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))
    assert check({"draft": BOT, "bot.toml": 'entry = "made.py"\nbuild = "cp draft made.py"'}).status == 0


def test_a_failed_build_shows_its_command_and_both_ends_of_its_log(check):
    result = check({"a": "", "bot.toml": 'entry = "out"\nbuild = "seq 1000; exit 4"'})
    assert result.status == 1
    assert "Build: seq 1000; exit 4\n  1\n" in result.out
    assert "920 more lines" in result.out
    assert "  1000\nFailed. The build failed with status 4" in result.out


def test_a_refused_upload_fails_the_check_and_a_missing_one_is_a_mistake(tmp_path, capfd):
    (tmp_path / "my-bot.zip").write_bytes(zipped({"a.py": BOT, "b.py": BOT}))
    result = run_hotel(capfd, "check", tmp_path / "my-bot.zip")
    assert (result.status, "holds two programs" in result.out) == (1, True)
    result = run_hotel(capfd, "check", tmp_path / "nothing")
    assert (result.status, "There is no file or folder" in result.err) == (2, True)


def test_a_house_bot_needs_no_check(capfd):
    assert run_hotel(capfd, "check", "house:random").status == 0
    assert run_hotel(capfd, "check", "house:nobody").status == 2
