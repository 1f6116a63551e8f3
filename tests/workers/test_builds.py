"""A failed build is reported to its author, and never counts as a failure of the machine."""

import zipfile

import msgspec
import pytest

from hotel_contracts.packages import Manifest
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, get_sandbox, pack_and_build, write_files


@pytest.fixture(autouse=True)
def own_cache(request, tmp_path, monkeypatch):
    # C++ keeps the user's cache, where its SDK is already compiled.
    if "cpp" not in request.node.name:
        monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))


@pytest.fixture(params=["sandboxed", "plain"])
def sandbox(request):
    return get_sandbox() if request.param == "sandboxed" else None


def run_build(tmp_path, sandbox, line, **limits):
    files = {"bot.toml": f"entry = 'out'\nbuild = '''{line}'''", "source.txt": "source"}
    folder = write_files(tmp_path / "bot", files)
    return pack_and_build(folder, tmp_path, sandbox, msgspec.structs.replace(GENEROUS_LIMITS, **limits))


def test_a_python_bot_is_its_own_program(tmp_path):
    built = pack_and_build(write_files(tmp_path / "bot", {"bot.py": "pass"}), tmp_path, None)
    assert (built.command, built.error, built.program.path) == ("", "", tmp_path / "source.zip")


def test_the_program_is_the_folder_that_the_build_leaves(tmp_path, sandbox):
    line = "echo one; echo two >&2; cp source.txt out; ln out twin; mkdir .cache; ln -s out .cache/link"
    built = run_build(tmp_path, sandbox, line)
    assert (built.command, built.log, built.error) == (line, "one\ntwo\n", "")
    assert built.program.manifest == Manifest("executable", "out")
    assert built.program.files == ("bot.toml", "out", "source.txt", "twin")
    assert zipfile.ZipFile(built.program.path).read("twin") == b"source"


def test_a_build_cannot_rewrite_its_manifest(tmp_path, sandbox):
    built = run_build(tmp_path, sandbox, "touch out; echo language=1 > bot.toml")
    assert built.program.manifest == Manifest("executable", "out")


@pytest.mark.parametrize(
    ("line", "limits", "cause"),
    [
        ("exit 3", {}, "failed with status 3"),
        ("no-such-compiler", {}, "failed with status 127"),
        ("true", {}, "did not make out. It left: source.txt"),
        ("ln -s source.txt out", {}, "out is a link"),
        ("touch out; mkfifo pipe", {}, "pipe is a device, pipe or socket"),
        ("touch out OUT", {}, "same name"),
        ("touch out a b c", {"upload_files": 3}, "too many files"),
        ("head -c 3000000 /dev/zero > out", {"upload_unpacked_mib": 2}, "too large"),
        ("head -c 2000000 /dev/urandom > out", {"upload_packed_mib": 1}, "too large"),
        ("sleep 100; touch out", {"build_seconds": 0.3}, "stopped after its 0.3 s"),
    ],
)
def test_a_failed_build_says_why(tmp_path, sandbox, line, limits, cause):
    built = run_build(tmp_path, sandbox, line, **limits)
    assert built.program is None
    assert cause in built.error
    assert not (tmp_path / "program.zip").exists()


def test_an_entry_that_is_built_in_an_ignored_folder_is_an_error(tmp_path, sandbox):
    files = {"bot.toml": "entry = '.build/bot'\nbuild = 'mkdir .build; touch .build/bot'", "source": ""}
    built = pack_and_build(write_files(tmp_path / "bot", files), tmp_path, sandbox)
    assert "copy it to another place" in built.error


def test_more_cpp_files_than_a_command_can_name_are_the_authors_error(tmp_path, sandbox):
    files = {"bot.cpp": "int main() {}"} | {f"{'d' * 250}/{'e' * 250}/{n}.cpp": "" for n in range(270)}
    built = pack_and_build(write_files(tmp_path / "bot", files), tmp_path, sandbox)
    assert "too many source files" in built.error


def test_a_long_log_keeps_its_start_and_its_end(tmp_path, sandbox):
    log = run_build(tmp_path, sandbox, "echo first; seq 100000; echo last", log_kib=1).log
    assert log.startswith("first\n")
    assert log.endswith("last\n")
    assert len(log) < 1100


def test_a_sandboxed_build_cannot_read_the_hosts_files(tmp_path):
    write_files(tmp_path, {"canary": "secret"})
    assert run_build(tmp_path, None, f"cp {tmp_path}/canary out").program
    assert "No such file" in run_build(tmp_path, get_sandbox(), f"cp {tmp_path}/canary out").log


def test_a_plain_build_runs_once_for_each_digest_unless_it_failed_or_its_cache_is_damaged(tmp_path):
    runs = tmp_path / "runs"
    line = f"echo run | tee -a {runs}; test -e {tmp_path}/fixed && touch out"
    assert run_build(tmp_path, None, line).program is None
    (tmp_path / "fixed").touch()
    first = run_build(tmp_path, None, line)
    assert first.program
    assert run_build(tmp_path, None, line) == first
    assert runs.read_text() == "run\n" * 2
    next((tmp_path / "cache").glob("*/program.zip")).write_bytes(b"damaged")
    assert run_build(tmp_path, None, line) == first
    assert runs.read_text() == "run\n" * 3


def test_a_cpp_error_is_in_the_log_and_file_names_stay_text(tmp_path):
    files = {"bot.cpp": "int main() { return missing; }", "$(echo injected).cpp": "#error as named"}
    built = pack_and_build(write_files(tmp_path / "bot", files), tmp_path, get_sandbox())
    assert built.program is None
    assert "bot.cpp:1:21: error:" in built.log
    assert "$(echo injected).cpp:1:2: error: #error as named" in built.log


def test_an_executable_for_another_processor_is_an_error(tmp_path):
    (tmp_path / "bot").write_bytes(b"\x7fELF" + bytes(14) + b"\xf3\0" + bytes(44))
    built = pack_and_build(tmp_path / "bot", tmp_path, None)
    assert built.program is None
    assert "built for RISC-V" in built.error
