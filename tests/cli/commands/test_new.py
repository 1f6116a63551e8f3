"""`hotel new`, and `hotel runtime`, which its READMEs rely on."""

import re
import shlex
import sys

import pytest

from tests.cli.runner import run_hotel


@pytest.mark.parametrize(
    ("language", "success"),
    [("python", r"Ran 1 test.*OK"), ("javascript", "pass 2"), ("cpp", "The tests pass")],
)
def test_a_starter_passes_its_test_as_its_readme_runs_it(tmp_path, capfd, monkeypatch, language, success):
    assert run_hotel(capfd, "new", tmp_path / "my bot", "--language", language).status == 0
    monkeypatch.chdir(tmp_path / "my bot")
    readme = (tmp_path / "my bot" / "README.md").read_text()
    program, *arguments = shlex.split(re.search(r"Run the test \| `(.*)`", readme)[1])
    if program == "python":
        arguments = ["runtime", "exec", "python", sys.executable, *arguments]
    result = run_hotel(capfd, *arguments)
    assert result.status == 0, result
    assert re.search(success, result.out + result.err, re.DOTALL)


def test_the_default_is_python_and_other_files_may_be_there(tmp_path, capfd):
    (tmp_path / "notes.txt").touch()
    assert run_hotel(capfd, "new", tmp_path).status == 0
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "README.md", "bot.py", "test_bot.py"}


def test_nothing_is_overwritten_or_half_made(tmp_path, capfd):
    (tmp_path / "bot.py").write_text("mine")
    result = run_hotel(capfd, "new", tmp_path)
    assert (result.status, "already has bot.py" in result.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert "Cannot create" in run_hotel(capfd, "new", tmp_path / "bot.py").err


def test_a_machine_that_cannot_play_the_language_says_how_to_fix_that(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))
    result = run_hotel(capfd, "new", tmp_path / "bot", "--language", "JavaScript")
    assert (result.status, "hotel runtime install javascript" in result.out) == (0, True)
    assert re.search("javascript +It lacks.*\npython +Ready", run_hotel(capfd, "runtime", "list").out)


def test_installing_a_runtime_names_the_programs_that_must_come_first(tmp_path, capfd, monkeypatch):
    assert run_hotel(capfd, "runtime", "install", "javascript", "cpp").out.count("is ready") == 2
    assert "Choose one of: cpp" in run_hotel(capfd, "runtime", "install", "cobol").err
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_hotel(capfd, "runtime", "install", "cpp")
    assert (result.status, "apt-get install g++" in result.err) == (2, True)


def test_exec_passes_on_the_commands_status(capfd):
    assert run_hotel(capfd, "runtime", "exec", "executable", "sh", "-c", "exit 7").status == 7
