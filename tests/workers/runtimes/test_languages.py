"""Each gRPC SDK, from a whole bot to games in the real sandbox."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hotel_engine
from hotel_contracts.packages import unpack
from hotel_engine import FaultKind
from tests.kits.projects import GRPC_BOTS
from tests.workers.runtimes.helpers import STARTERS, get_sandbox, pack_and_build, play, write_files

pytestmark = pytest.mark.slow

DEALS = 30
EAGER = "class Eager extends Bot { decide({ actions }) { %s; return actions.at(-1); } }\nrun(Eager);\n"
REQUIRE = 'const { Bot, run } = require("hotel-bot");\n'


def first_game(tmp_path, files, sandbox):
    return play(pack_and_build(write_files(tmp_path / "bot", files), tmp_path, sandbox), sandbox)[0]


def assert_beats_random(games):
    assert [fault for game in games for fault in game.faults] == []
    assert sum(game.replay.result.places[0] == 1 for game in games) >= 0.75 * DEALS
    assert any(decision.note for decision in games[0].logs[0].thoughts)


@pytest.mark.parametrize(
    "source", [STARTERS / "python", GRPC_BOTS / "javascript"], ids=lambda path: path.name
)
def test_a_starter_beats_house_random_in_the_sandbox(tmp_path, source):
    assert_beats_random(play(pack_and_build(source, tmp_path, get_sandbox()), get_sandbox(), DEALS))


def test_the_cpp_starter_beats_house_random_and_its_binary_is_a_bot_too(tmp_path):
    built = pack_and_build(GRPC_BOTS / "cpp", tmp_path, get_sandbox())
    assert built.command.startswith("g++ ")
    assert "test_bot.cpp" not in built.command
    assert_beats_random(play(built, get_sandbox(), DEALS))

    unpack(built.program, tmp_path / "made")
    shutil.copyfile(tmp_path / "made" / "bot", tmp_path / "prebuilt")  # Without its execute bit.
    prebuilt = pack_and_build(tmp_path / "prebuilt", tmp_path, get_sandbox())
    assert (prebuilt.command, prebuilt.program.manifest.language) == ("", "executable")
    assert play(prebuilt, get_sandbox())[0].faults == []


def test_a_cpp_bot_links_its_helpers_prints_at_once_and_is_forgiven_a_garbled_note(tmp_path):
    source = """#include <cstdio>
#include <hotel.h>
int six();
struct Noisy : hotel::Bot {
  std::string decide(const hotel::Decision& decision) override {
    std::printf("%d", six());
    note("\\xc3\\xa9\\xff\\xed\\xa0\\x80" + std::string(50000, 'x'));
    return decision.actions(0).text();
  }
};
int main() { Noisy bot; return hotel::run(bot); }
"""
    game = first_game(tmp_path, {"main.cpp": source, "my lib/six.cc": "int six() { return 6; }"}, None)
    assert game.faults == []
    assert game.logs[0].thoughts[0].note == "é????" + "x" * 195
    assert game.logs[0].output == "6" * len(game.logs[0].thoughts)


def test_a_python_bot_has_numpy_its_own_files_and_nothing_else_of_the_workers(tmp_path):
    source = f"""
import importlib.util, json, os, numpy, odds
from google.protobuf.internal import api_implementation
from hotel_bot import Bot, run

print(json.dumps({{
    "numpy": float(numpy.linalg.det(numpy.eye(2) * odds.SIX).round()),
    "data": open("mes données.txt").read(),
    "protobuf": api_implementation.Type(),
    "others": [name for name in ("django", "pip", "hotel_workers") if importlib.util.find_spec(name)],
    "checkout": os.path.exists({str(Path(hotel_engine.__file__).parents[2] / "pyproject.toml")!r}),
    "environment": os.path.exists({str(Path(sys.prefix) / "pyvenv.cfg")!r}),
}}))

class First(Bot):
    def decide(self, state):
        return state.legal_actions()[0]

run(First)
"""
    game = first_game(
        tmp_path, {"bot.py": source, "odds.py": "SIX = 6", "mes données.txt": "é"}, get_sandbox()
    )
    assert game.faults == [], game.logs[0].output
    assert json.loads(game.logs[0].output) == {
        "numpy": 36,
        "data": "é",
        "protobuf": "upb",
        "others": [],
        "checkout": False,
        "environment": False,
    }


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_javascript_module_imports_the_arenas_sdk_and_not_an_uploaded_one(tmp_path, sandboxed):
    files = {
        "bot.mjs": 'import { Bot, run } from "hotel-bot";\n'
        + EAGER % 'this.note("\\ud83d" + "x".repeat(50000))',
        "package.json": '{"dependencies": {"@grpc/grpc-js": "1"}}',
        "node_modules/hotel-bot/index.js": "throw new Error('stale')",
    }
    game = first_game(tmp_path, files, get_sandbox() if sandboxed else None)
    assert game.faults == [], game.logs[0].output
    assert game.logs[0].thoughts[0].note == "\ufffd" + "x" * 199


def test_a_javascript_exception_is_a_crash_with_its_stack(tmp_path):
    game = first_game(tmp_path, {"bot.js": REQUIRE + EAGER % "throw new Error('no plan')"}, get_sandbox())
    assert game.faults[0].kind is FaultKind.CRASH
    assert "Error: no plan\n    at Eager.decide (/bot/bot.js:2" in game.logs[0].output


def test_a_javascript_bot_plays_over_tcp_as_on_windows(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTEL_PORTABLE", "1")
    game = first_game(tmp_path, {"bot.js": REQUIRE + EAGER % "console.log(process.env.HOTEL_REFEREE)"}, None)
    assert game.faults == []
    assert "127.0.0.1" in game.logs[0].output


def test_packing_and_running_python_import_neither_the_sandbox_nor_grpc():
    code = "import sys, hotel_workers.builds; print({'grpc', 'hotel_workers.sandbox'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
