"""A worker compiles the C++ and Java kits ahead, but only for bots that would get the same code."""

import pytest

from hotel_cli.commands.new import Language
from hotel_contracts.packages import pack
from hotel_workers.runtimes import prepare_build
from tests.kits.projects import LIMITS, read_starter
from tests.workers.runtimes.helpers import write_files

pytestmark = pytest.mark.slow

KIT_FILES = {Language.CPP: "hotel_lines.h", Language.JAVA: "Hotel.java"}


def uses_compiled_kit(tmp_path, files, *, sandboxed=True):
    folder = write_files(tmp_path / "bot", files)
    manifest = pack(folder, tmp_path / "bot.zip", LIMITS).manifest
    line = prepare_build(manifest, folder, sandboxed=sandboxed).command.argv[-1]
    return "kit.o" in line or (line.startswith("cp ") and "Hotel.java" not in line)


@pytest.mark.parametrize("language", KIT_FILES)
@pytest.mark.parametrize(
    ("change", "is_used"),
    [
        (lambda text: text, True),
        (lambda text: text.replace("\n", "\r\n"), True),
        (lambda text: text.replace("@ready", "@note hello"), False),
    ],
    ids=["unchanged", "saved on Windows", "edited"],
)
def test_only_an_unchanged_kit_is_replaced(tmp_path, language, change, is_used):
    files, kit = read_starter(language), KIT_FILES[language]
    assert uses_compiled_kit(tmp_path, files | {kit: change(files[kit])}) == is_used


@pytest.mark.parametrize("language", KIT_FILES)
def test_an_authors_machine_compiles_the_kit_with_the_bot(tmp_path, language):
    assert not uses_compiled_kit(tmp_path, read_starter(language), sandboxed=False)


@pytest.mark.parametrize(
    "line", ["#define _GLIBCXX_DEBUG", "#define int long long", "#pragma pack(1)", "namespace hotel {}"]
)
def test_cpp_that_could_change_the_kit_is_compiled_with_it(tmp_path, line):
    files = read_starter(Language.CPP)
    assert not uses_compiled_kit(tmp_path, files | {"bot.cpp": f"{line}\n{files['bot.cpp']}"})
