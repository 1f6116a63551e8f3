"""`hotel new`, and `hotel runtime`. tests/kits tries the starters of the languages that have a kit."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from hotel_cli.commands.new import Language, list_starter_files
from tests.cli.runner import run_hotel
from tests.kits.projects import GRPC_BOTS


def test_the_python_starter_passes_its_test_as_its_readme_runs_it(tmp_path, capfd, monkeypatch):
    assert run_hotel(capfd, "new", tmp_path / "my bot").status == 0
    monkeypatch.chdir(tmp_path / "my bot")
    arguments = re.search(r"Run the test \| `python (.*)`", Path("README.md").read_text())[1].split()
    result = run_hotel(capfd, "runtime", "exec", "python", sys.executable, *arguments)
    assert result.status == 0, result
    assert re.search("Ran 1 test.*OK", result.err, re.DOTALL)


@pytest.mark.parametrize(
    ("language", "command", "success"),
    [("javascript", ["node", "--test"], "pass 2"), ("cpp", ["make", "test"], "The tests pass")],
)
def test_a_grpc_bot_runs_its_own_test_with_the_sdk(tmp_path, capfd, monkeypatch, language, command, success):
    monkeypatch.chdir(shutil.copytree(GRPC_BOTS / language, tmp_path / "my bot"))
    result = run_hotel(capfd, "runtime", "exec", language, *command)
    assert (result.status, success in result.out) == (0, True), result


def test_every_file_of_every_starter_is_in_the_wheel():
    builder = WheelBuilder(str(Path(__file__).parents[3]))
    shipped = {Path(file.path) for file in builder.recurse_included_files()}
    assert {path for language in Language for path in list_starter_files(language).values()} <= shipped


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


def test_a_file_where_a_subfolder_belongs_stops_it_before_anything_is_made(tmp_path, capfd):
    (tmp_path / "src").write_text("mine")
    result = run_hotel(capfd, "new", tmp_path, "--language", "rust")
    assert (result.status, "already has src. Name" in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["src"]


def test_a_kit_needs_no_grpc_libraries(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))
    result = run_hotel(capfd, "new", tmp_path / "bot", "--language", "JavaScript")
    assert (result.status, "cannot play" in result.out) == (0, False)
    assert re.search("javascript +It lacks(.*\n)+python +Ready", run_hotel(capfd, "runtime", "list").out)


def test_a_machine_that_cannot_play_the_language_says_how_to_fix_that(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_hotel(capfd, "new", tmp_path / "bot", "--language", "cpp")
    assert (result.status, "cannot play it yet" in result.out, "g++" in result.out) == (0, True, True)


def test_installing_a_runtime_names_the_programs_that_must_come_first(tmp_path, capfd, monkeypatch):
    assert run_hotel(capfd, "runtime", "install", "javascript", "cpp").out.count("is ready") == 2
    assert "Choose one of: cpp" in run_hotel(capfd, "runtime", "install", "cobol").err
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_hotel(capfd, "runtime", "install", "cpp")
    assert (result.status, "apt-get install g++" in result.err) == (2, True)


def test_exec_passes_on_the_commands_status(capfd):
    assert run_hotel(capfd, "runtime", "exec", "executable", "sh", "-c", "exit 7").status == 7
