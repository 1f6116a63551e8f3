"""An operator's runtimes, and what a machine lacks."""

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import Manifest, pack
from hotel_contracts.runtimes import known_runtimes
from hotel_engine import HotelError
from hotel_workers.launching import LaunchError
from hotel_workers.runtimes import available_runtimes, make_run_command
from tests.contracts.packages.uploads import BOT
from tests.workers.runtimes.helpers import get_sandbox, pack_and_build, play, write_files


@pytest.fixture
def declare(tmp_path, monkeypatch):
    def write_declaration(name, text):
        monkeypatch.setenv("HOTEL_RUNTIMES", str(write_files(tmp_path / "runtimes", {name: text})))

    return write_declaration


def test_this_machine_has_every_built_in_runtime():
    assert set(available_runtimes()) == {
        "python",
        "executable",
        "cpp",
        "javascript",
        "cpp-lines",
        "javascript-lines",
        "java",
        "rust",
        "go",
        "typescript",
    }


def test_an_operator_adds_a_language_in_a_few_lines(declare, tmp_path):
    tools = write_files(tmp_path / "tools", {"greeting": "hello"})
    declare(
        "shell.toml",
        f'title = "Shell"\nsuffixes = [".sh"]\nrun = ["sh", "{{entry}}"]\n'
        f'folders = ["{tools}"]\nenv = {{ A = "b" }}',
    )
    folder = write_files(tmp_path / "bot", {"a.sh": f"cat {tools}/greeting; echo $A"})
    built = pack_and_build(folder, tmp_path, get_sandbox())
    assert built.program.manifest == Manifest("shell", "bot.sh")
    assert play(built, get_sandbox())[0].logs[0].output == "hellob\n"


def test_a_runtime_declared_before_the_built_in_one_keeps_its_protocol_and_packages(declare, tmp_path):
    declare("typescript.toml", 'title = "TypeScript"\nsuffixes = [".ts"]\nrun = ["deno", "{entry}"]')
    files = {"main.ts": 'connect(env("HOTEL_REFEREE"))\n', "package.json": '{"dependencies":{"x":"1"}}'}
    package = pack(write_files(tmp_path / "bot", files), tmp_path / "bot.zip", Limits())
    assert package.manifest == Manifest("typescript", "bot.ts")
    assert package.digest.startswith("96165e0f")  # As release 0.1.0 stored it.


def test_an_operator_can_replace_a_built_in_runtime(declare, tmp_path):
    declare(
        "python.toml",
        'title = "P"\nsuffixes = [".py"]\nrun = ["{python}", "-O", "{entry}"]\nlibraries = "python"',
    )
    folder = write_files(tmp_path / "bot", {"bot.py": b"assert False\n" + BOT})
    assert play(pack_and_build(folder, tmp_path, get_sandbox()), get_sandbox())[0].faults == []


def test_a_runtime_whose_program_is_missing_is_known_and_not_available(declare, tmp_path):
    declare("rare.toml", 'title = "Rare"\nrun = ["no-such-interpreter", "{entry}"]')
    assert "rare" in known_runtimes().keys() - available_runtimes().keys()
    with pytest.raises(LaunchError, match=r"cannot run Rare bots\. It lacks no-such-interpreter"):
        make_run_command(Manifest("rare", "bot"), tmp_path, sandboxed=False)


def test_javascript_without_its_libraries_names_the_command_that_installs_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path))
    assert "javascript" not in available_runtimes()
    with pytest.raises(LaunchError, match="hotel runtime install javascript"):
        make_run_command(Manifest("javascript", "bot.js"), tmp_path, sandboxed=False)


def test_python_needs_no_other_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert set(available_runtimes()) == {"python", "executable"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('title = "X"', "run"),
        ('title = "X"\nrun = ["x"]\nsufixes = []', "sufixes"),
        ('title = "X"\nrun = ["x"]\nmarker = "("', "unterminated"),
        ('title = "X"\nrun = ["x"]\nmagic = "zz"', "hexadecimal"),
        ('title = "X"\nrun = ["x"]\nvariant_of = "pyhton"', "'pyhton', and no runtime"),
    ],
)
def test_a_bad_declaration_is_named_with_its_cause(declare, text, cause):
    declare("x.toml", text)
    with pytest.raises(HotelError, match=rf"x\.toml is not a runtime declaration: .*{cause}"):
        known_runtimes()


def test_an_entry_is_never_taken_for_an_option_or_a_placeholder(tmp_path):
    assert (
        "./-c{python}.py"
        in make_run_command(Manifest("python", "-c{python}.py"), tmp_path, sandboxed=False).argv
    )
