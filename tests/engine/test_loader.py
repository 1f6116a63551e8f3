"""Whether the compiled engine or the source is loaded. `./dev test` runs this folder once with each."""

import inspect
import os
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import hotel_engine
from hotel_engine import COMPILED, State
from hotel_engine.loader import COMPILED_MODULES, get_build_folder

pytestmark = pytest.mark.slow

BUILD_SCRIPT = Path(__file__).parents[2] / "hatch_build.py"
REPORT = "import hotel_engine as e; print(e.COMPILED, e.State(e.load_ruleset(), 4).playout(0).turns)"


@pytest.fixture
def package(tmp_path):
    """A copy of the source, with no build."""
    source = Path(hotel_engine.__file__).parent
    return shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("_compiled"))


def run_python(package, *arguments, **variables):
    environment = os.environ | {"HOTEL_ENGINE": "", "PYTHONPATH": str(package.parent)} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, cwd=package.parent, capture_output=True, text=True)


def make_fake_build(package):
    """Copy source modules into the build folder, because really compiling takes half a minute."""
    folder = Path(get_build_folder(str(package)))
    folder.mkdir(parents=True)
    for module in COMPILED_MODULES:
        shutil.copy(package / f"{module}.py", folder)
    return folder


def test_the_compiled_flag_matches_every_module():
    files = [import_module(f"hotel_engine.{module}").__file__ for module in COMPILED_MODULES]
    assert {file.endswith(EXTENSION_SUFFIXES[0]) for file in files} == {COMPILED}
    assert inspect.isfunction(State.apply) != COMPILED


def test_a_build_is_used_until_any_source_file_changes(package):
    make_fake_build(package)
    assert run_python(package, "-c", REPORT).stdout == "True 102\n"
    with (package / "ruleset.py").open("a") as source:
        source.write("# edited\n")
    assert run_python(package, "-c", REPORT).stdout == "False 102\n"
    assert "run: python hatch_build.py" in run_python(package, "-c", REPORT, HOTEL_ENGINE="compiled").stderr


def test_a_build_does_not_hide_the_folder_that_a_sandbox_mounts(package):
    make_fake_build(package)
    code = "import hotel_engine; print(*hotel_engine.__spec__.submodule_search_locations)"
    assert run_python(package, "-c", code).stdout == f"{package}\n"


def test_the_source_can_be_asked_for_and_a_misspelt_mode_is_rejected(package):
    make_fake_build(package)
    assert run_python(package, "-c", REPORT, HOTEL_ENGINE="source").stdout == "False 102\n"
    assert "Set it to source or compiled" in run_python(package, "-c", REPORT, HOTEL_ENGINE="fast").stderr


def test_a_build_that_does_not_load_falls_back_to_the_source(package):
    (make_fake_build(package) / f"bitmasks{EXTENSION_SUFFIXES[0]}").write_bytes(b"damaged")
    assert run_python(package, "-c", REPORT).stdout == "False 102\n"
    assert "does not load" in run_python(package, "-c", REPORT, HOTEL_ENGINE="compiled").stderr


def test_the_source_needs_only_the_standard_library(package):
    make_fake_build(package)
    assert run_python(package, "-S", "-c", REPORT).stdout == "False 102\n"


def test_without_a_compiler_the_build_script_says_so_and_leaves_the_source(package):
    built = run_python(package, BUILD_SCRIPT, package, CC=str(package / "no-compiler"))
    assert built.returncode == 0
    assert "no-compiler" in built.stderr
    assert "will run uncompiled" in built.stderr
    assert not (package / "_compiled").exists()


def test_importing_the_engine_leaves_out_what_few_bots_need(package):
    rarely_needed = {"hashlib", "hotel_engine.events", "hotel_engine.records", "json", "pathlib", "tomllib"}
    code = f"import hotel_engine, sys; print({rarely_needed} & set(sys.modules))"
    assert run_python(package, "-S", "-c", code).stdout == "set()\n"


def test_every_public_name_is_there_and_no_other_is_invented():
    assert [name for name in hotel_engine.__all__ if not hasattr(hotel_engine, name)] == []
    assert not hasattr(hotel_engine, "Monopoly")
