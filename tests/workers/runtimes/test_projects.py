"""Ordinary projects play as they do on their authors' machines."""

import gzip

import pytest

from hotel_cli.local.bots import RunMode, prepare_bots
from hotel_engine import load_ruleset
from hotel_workers.referee import LocalLauncher, Referee
from hotel_workers.referee.entrants import house_entrant
from hotel_workers.runtimes.includes import find_includes
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, get_sandbox, pack_and_build, play, write_files

ODDS = "SIX = 6"
UNPICKLES = """\
import gzip, pickle
class Table: SIX = 6
if __name__ == "__main__":
    SIX = pickle.load(gzip.open("table.gz")).SIX
"""


def bot(imports):
    """It fails unless its imports give it the right SIX."""
    return imports + "\n" + EAGER.replace("return", "assert SIX == 6; return")


def pickled(module):
    return gzip.compress(f"c{module}\nTable\n)R.".encode())


def package(folder, entry, source):
    files = {"__init__.py": "", entry: source, "odds.py": ODDS}
    return {f"{folder}/{name}": text for name, text in files.items()}


PROJECTS = {
    "flat": package("lucky", "lucky.py", bot("from lucky.odds import SIX")) | {"README.md": ""},
    "src, with relative imports and a standard name": (
        package("src/lucky", "__main__.py", bot("import random; random.random()\nfrom .types import SIX"))
        | {"src/lucky/types.py": "from lucky.odds import SIX", "src/lucky/random.py": "", "README.md": ""}
    ),
    "src, with a script at the top": (
        package("src/lucky", "cli.py", "") | {"main.py": bot("from lucky.odds import SIX")}
    ),
    "only the package": package("src/lucky", "agent.py", bot("from lucky import odds\nSIX = odds.SIX")),
    "its own sys.path": {
        "app/bot.py": bot("import sys; sys.path.append('lib')\nfrom odds import SIX"),
        "lib/odds.py": ODDS,
        "odds.py": "SIX = 5",
    },
    "its own site folder": {
        "app/bot.py": bot("import site; site.addsitedir('vendor')\nfrom app import SIX"),
        "vendor/app.py": ODDS,
    },
    "a helper sets sys.path": {
        "app/bot.py": bot("import paths\nfrom app import SIX"),
        "app/paths.py": "import sys; sys.path.append(sys.path[0] + '/../vendor')",
        "vendor/app.py": ODDS,
    },
    "no package": {"bot.py": bot("from .odds import SIX"), "odds.py": ODDS},
    "pickle of main": {"main.py": bot(UNPICKLES), "table.gz": pickled("main")},
    "pickle of __main__": {"main.py": bot(UNPICKLES), "table.gz": pickled("__main__")},
    "pickle of a package's main": {"lucky/main.py": bot(UNPICKLES), "table.gz": pickled("lucky.main")},
    "unused helpers with standard names": {
        "bot.py": bot("from numpy import random\nfrom colorsys import SIX"),
        "colorsys.py": ODDS,
        "train.py": "import random",
        **dict.fromkeys(["random.py", "types.py", "queue/__init__.py"], "1 / 0"),
    },
}
# A bot that plays in process shares the standard library with `hotel` itself.
CASES = [(name, RunMode.SANDBOX) for name in PROJECTS] + [
    (name, RunMode.IN_PROCESS) for name in PROJECTS if not name.startswith("unused")
]


def play_match(tmp_path, files, mode):
    """The second sitting of a sandboxed bot is preloaded, and the first is not."""
    sandbox = get_sandbox() if mode is RunMode.SANDBOX else None
    folder = write_files(tmp_path / "bot", files)
    (prepared,) = prepare_bots([str(folder)], tmp_path / "scratch", GENEROUS_LIMITS, sandbox)
    games = []
    referee = Referee(sandbox or LocalLauncher(), GENEROUS_LIMITS, load_ruleset(), games.append)
    referee.play_match([prepared.to_entrant(mode), house_entrant("random")], ["0" * 32])
    assert [game.faults for game in games] == [[], []], [log.output for game in games for log in game.logs]
    return games


@pytest.mark.parametrize(("project", "mode"), CASES)
def test_a_python_project_plays(tmp_path, project, mode):
    play_match(tmp_path, PROJECTS[project], mode)


def test_a_package_plays_without_a_sandbox_though_another_copy_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write_files(tmp_path / "site-packages", {"lucky/__init__.py": ""})))
    play_match(tmp_path, PROJECTS["flat"], RunMode.PROCESS)


def test_a_module_with_a_standard_name_is_still_the_bots_own_if_it_loads_it_by_name(tmp_path):
    source = bot("import importlib\nSIX = importlib.import_module('sched').SIX")
    play_match(tmp_path, {"bot.py": source, "sched.py": ODDS}, RunMode.SANDBOX)


@pytest.mark.parametrize(
    ("headers", "flags"),
    [
        (["src/a/plan.h"], []),
        (["include/a/plan.h", "old/a/plan.h"], ["-iquote./include"]),
        (["a/plan.h"], ["-iquote."]),
        (["src/lib/a/plan.h", "include/a/plan.h"], ["-iquote./src/lib"]),
        (["v1/a/plan.h", "v2/a/plan.h"], []),
        (["include/plan.h"], []),
    ],
)
def test_a_header_is_found_only_if_it_is_clear_which_is_meant(tmp_path, headers, flags):
    write_files(tmp_path, {"src/main.cpp": '#include "a/plan.h"'} | dict.fromkeys(headers, ""))
    assert find_includes(tmp_path, ["src/main.cpp"]).flags == flags


@pytest.mark.slow
def test_a_cpp_project_finds_its_headers_and_compiles_an_included_source_once(tmp_path):
    source = """#include <hotel.h>
#include <tiny/tiny.hpp>
#include "search.h"
#include "odds.cpp"
/*
#include "search.cpp"
*/
struct Eager : hotel::Bot {
  std::string decide(const hotel::Decision& d) override { return d.actions(depth() + six() - kSeven).text(); }
};
int main() { Eager bot; return hotel::run(bot); }
"""
    files = {
        "src/main.cpp": source,
        "src/odds.cpp": "int six() { return 6; }",
        "src/search.cpp": '#include "search.h"\nint depth() { return 1; }',
        "include/search.h": "int depth();",
        "include/time.h": "#error This is not the system's header.",
        "third party/tiny/include/tiny/tiny.hpp": "constexpr int kSeven = 7;",
        "bot": b"\x7fELF, stale",
    }
    built = pack_and_build(write_files(tmp_path / "bot", files), tmp_path, get_sandbox())
    assert play(built, get_sandbox())[0].faults == []


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"bot.cpp": '#include "generated.h"', "generate.py": ""}, 'in bot.toml: build = "make"'),
        ({"bot.cpp": "int depth = DEPTH;", "Makefile": ""}, 'in bot.toml: build = "make"'),
        ({"bot.cpp": "int main() {\n\xa0\xa0return 0;\n}"}, "no-break spaces"),
    ],
)
def test_a_failed_cpp_build_names_its_cause(tmp_path, files, advice):
    assert advice in pack_and_build(write_files(tmp_path / "bot", files), tmp_path, get_sandbox()).error
