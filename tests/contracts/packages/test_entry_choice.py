"""The file that plays is chosen by what it does, and where two could be meant, the author chooses."""

import stat
import tarfile
import time

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import PackageError, pack
from tests.contracts.packages.uploads import BOT, tar_entry, tarred, zip_entry, zipped
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import write_files

CLASS = EAGER.partition("if __name__")[0]
WITH_MAIN = CLASS + "def main():\n    run(Eager)\n"
GUARD = '\nif __name__ == "__main__":\n    main()\n'
HELLO = 'def main():\n    print("Hello!")\n' + GUARD
TRAINER = "from agent import Eager\ndef main():\n    print(Eager)\n" + GUARD
JS_CLASS = 'const { Bot, run } = require("hotel-bot");\nclass Eager extends Bot {}\n'
JS = JS_CLASS + "run(Eager);\n"
CPP = "#include <hotel.h>\nint main() {\n  Eager bot;\n  return hotel::run(bot);\n}\n"
TOOL = b"\x7fELF\x02\x01\x01" + bytes(57)
BINARY = TOOL + b"HOTEL_REFEREE\0"
COMPILED_TS = 'Object.defineProperty(exports, "__esModule", {});\nconst sdk = require("hotel-bot");\n'

# The first file of each project is the one that plays.
PROJECTS = {
    "hello world": {"agent.py": EAGER, "main.py": HELLO},
    "empty main": {"agent.py": EAGER, "main.py": ""},
    "main trains": {"agent.py": WITH_MAIN + GUARD, "main.py": TRAINER},
    "trainer": {"agent.py": EAGER, "train.py": TRAINER},
    "runner": {"run.py": "from hotel_bot import run\nfrom bot import Eager\nrun(Eager)", "bot.py": CLASS},
    "runner of native code": {
        "run.py": "import bot, hotel_bot\nhotel_bot.run(bot.Eager)",
        "bot.py": "import ctypes\nFAST = ctypes.CDLL('./fast.so')\n" + CLASS,
    },
    "runner of a function": {"start.py": "from bot import main\nmain()", "bot.py": WITH_MAIN},
    "runner of a package": {
        "go.py": "import lucky\nlucky.main()",
        "lucky/__init__.py": "from .bot import main",
        "lucky/bot.py": WITH_MAIN,
    },
    "run only in comments": {
        "play.py": "import hotel_bot as h, bot\nh.run(bot.Eager)",
        "bot.py": '"""Use\nrun(Eager)\n"""\n' + CLASS + "# run(Eager)\nprint('run(Eager)')\n",
    },
    "another run": {"agent.py": EAGER, "main.py": "import asyncio, hotel_bot\nasyncio.run(tune())"},
    "dunder main": {"lucky/__main__.py": "from .bot import main\nmain()", "lucky/bot.py": WITH_MAIN, "a": ""},
    "only a package": {
        "run.py": "from hotel_bot import run\nfrom lucky.bot import Eager\nrun(Eager)",
        "bot.py": CLASS,
        "__init__.py": "",
    },
    "function of a package": {
        "a/go.py": "from . import main\nmain()",
        "a/__init__.py": WITH_MAIN,
        "main.py": HELLO,
    },
    "tool configs": {"src/agent.py": EAGER, "noxfile.py": HELLO, "eslint.config.js": "export default [];"},
    "coverage report": {"src/lucky/agent.py": EAGER, "htmlcov/main.js": "coverage.run(x);"},
    "docs": {"lucky/agent.py": EAGER, "docs/conf.py": "", "manage.py": HELLO},
    "embedded data": {"agent.py": f"A = '''{'0' * 99_000}'''\nB = {[0] * 30_000}\n{EAGER}", "main.py": HELLO},
    "older copy": {"agent.py": EAGER, "old/agent.py": EAGER},
    "opponents": {"src/bot.py": EAGER, "opponents/greedy.py": EAGER},
    "left by setuptools": {"src/lucky/bot.py": EAGER, "build/lib/lucky/bot.py": EAGER},
    "unused baseline": {"agent.py": EAGER, "baseline.py": CLASS},
    "notebook export": {"agent.py": "!pip install numpy\n" + EAGER.replace(" ", "\xa0"), "main.py": HELLO},
    "no sdk": {
        "raw.py": "import os, grpc\ngrpc.insecure_channel(os.environ['HOTEL_REFEREE'])",
        "main.py": HELLO,
    },
    "forgot to run": {"agent.py": CLASS, "site/main.js": "draw();"},
    "js runner": {
        "index.js": 'const { run } = require("hotel-bot");\nrun(require("./bot"));',
        "bot.js": JS_CLASS + "module.exports = Eager;",
        "jest.config.js": "module.exports = {};",
    },
    "js runner of a function": {
        "index.mjs": 'import { start } from "./bot.mjs";\nstart();',
        "bot.mjs": 'import { run } from "hotel-bot";\nexport function start() {\n  run(Eager);\n}',
    },
    "compiled typescript": {
        "dist/index.js": COMPILED_TS + '(0, sdk.run)(require("./bot").Eager);',
        "dist/bot.js": COMPILED_TS + "class Eager extends sdk.Bot {\n  run(n) { this.run(n - 1); }\n}",
        "src/index.ts": "",
    },
    "stale binary of a library": {
        "src/main.cpp": '#include "lucky/play.h"\nint32_t main() { play(); }',
        "src/play.cpp": '#include "lucky/play.h"\n' + CPP.replace("main", "play"),
        "include/lucky/play.h": "int play();",
        "bot": BINARY,
    },
    "main trains a package": {
        "lucky/agent.py": WITH_MAIN + GUARD,
        "lucky/__init__.py": "",
        "lucky/train.py": "from . import agent\ndef main():\n    print(agent.Eager)\n",
        "main.py": "import lucky.train\nlucky.train.main()",
    },
    "js coverage": {"src/agent.js": JS, "coverage/prettify.js": "run(1)", "main.js": "console.log(1)"},
    "stale binary": {"src/main.cpp": CPP, "bot": BINARY},
    "stale binary with another name": {"agent.cpp": CPP, "bot": TOOL, "build/agent": BINARY},
    "cmake's probes": {"src/agent.cpp": CPP, "build/id.cpp": "int main() {}", "build/a.out": TOOL},
    "c++ hello world": {"agent.cpp": CPP, "main.cpp": "int main() {}"},
    "c++ with a plot": {"src/main.cpp": CPP, "plot.py": HELLO},
    "binary with a script": {"dist/rusty": BINARY, "plot.py": HELLO},
}
# However a top-level bot or main starts a bot, it plays, as it always has.
DEFAULTS = {
    "alias": {"main.py": "from hotel_bot import (\n    Bot,\n    run as play,\n)\nplay(Bot)"},
    "star": {"main.py": "from common import *\nrun(Bot)", "common.py": "from hotel_bot import *"},
    "import inside": {"bot.py": "def main():\n    import hotel_bot\n    hotel_bot.run(X)\n" + GUARD},
    "one line": {"bot.py": "import hotel_bot; hotel_bot.run(X)"},
    "by importing": {"main.py": "import agent", "agent.py": CLASS + "run(Eager)"},
    "by calling": {"main.py": "from agent import main" + GUARD, "agent.py": WITH_MAIN + GUARD},
    "by a method": {"main.py": "from a.b import App\nApp().go()", "a/b.py": CLASS + "class App:\n  go = run"},
    "from src": {"main.py": "import lucky.cli\nlucky.cli.main()", "src/lucky/cli.py": WITH_MAIN},
    "by typer": {"main.py": CLASS + "@app.command()\ndef play():\n    run(Eager)\napp()"},
    "by typer in another file": {
        "main.py": "from lucky.cli import app\napp()",
        "lucky/cli.py": CLASS + "app = Typer()\n@app.command()\ndef play():\n    run(Eager)",
    },
    "in one branch": {
        "main.py": "if PLAY:\n    from agent import main\nelse:\n    from train import main\nmain()",
        "agent.py": WITH_MAIN,
        "train.py": HELLO,
    },
    "with a fallback": {"bot.py": "try: from hotel_bot import run\nexcept: from stubs import run\nrun(X)"},
    "with its own run": {"bot.py": "def run():\n    from hotel_bot import run\n    run(X)\nrun()"},
    "from a table": {"main.py": "import agent\n{'a': agent}['a'].main()", "agent.py": WITH_MAIN},
    "through a package's star": {
        "main.py": "import lucky\nlucky.main()",
        "lucky/__init__.py": "from .core import *",
        "lucky/core.py": WITH_MAIN,
    },
    "through another's sdk": {"main.py": "from a import hb\nhb.run(X)", "a.py": "import hotel_bot as hb"},
    "js bundle": {"bot.js": COMPILED_TS + "(0, sdk.run)(Eager);"},
    "js callback": {"bot.js": JS_CLASS + "load().then(run);"},
    "js guard": {"bot.js": JS_CLASS + "module.exports = Eager;\nrequire.main === module && run(Eager);"},
    "js by a computed name": {"main.js": 'require("./bots/" + name);', "bots/a.js": JS},
    "js by a dotted name": {"main.js": 'require("./agent.v2");', "agent.v2.js": JS},
    "c++ by a declaration": {
        "main.cpp": "int play();\nsigned main() { play(); }",
        "app.cpp": CPP.replace("main", "play"),
    },
    "by runpy": {"main.py": "import runpy\nrunpy.run_path('other.py', run_name='__main__')"},
    "by exec": {"bot.py": "import os\nos.execv('engine', ['engine'])", "engine": BINARY},
    "between data": {"bot.py": f"A = {[0] * 30_000}\n{EAGER}B = {[0] * 30_000}\n"},
    "beside main": {"bot.py": EAGER, "main.py": EAGER},
    "js by requiring": {"main.js": 'require("./lib/agent");', "lib/agent.js": JS},
    "packed binary": {"bot": TOOL, "src/main.rs": ""},
    "c++ by a header": {
        "main.cpp": '#include "play.h"\nint main() { play(); }',
        "play.h": "",
        "play.cpp": CPP.replace("main", "play"),
    },
}
UNCLEAR = {
    "old copy": {"agent.py": EAGER, "old/bot.py": EAGER},
    "old copy of a package": {"lucky/agent.py": EAGER, "backup/bot.py": EAGER},
    "old copy above src": {"src/lucky/agent.py": EAGER, "old/main.py": EAGER},
    "script above src": {"baseline.py": EAGER, "src/lucky/agent.py": EAGER},
    "two languages": {"agent.py": EAGER, "agent.js": JS},
    "binary and an example": {"bot": BINARY, "examples/starter.cpp": CPP},
    "forgot to run, with an old copy": {"agent.py": CLASS, "old/bot.py": EAGER},
    "forgot to run, with an opponent": {"bot.py": CLASS, "greedy.py": EAGER},
}


@pytest.mark.parametrize("project", PROJECTS)
def test_the_file_that_starts_a_bot_plays(upload, project):
    package = upload(zipped(PROJECTS[project]))
    assert package.uploaded_entry == next(iter(PROJECTS[project]))
    assert upload(package.path.read_bytes()) == package


@pytest.mark.parametrize("project", DEFAULTS)
def test_a_top_level_bot_or_main_that_starts_a_bot_wins_over_any_other(upload, project):
    files = DEFAULTS[project] | {"other.py": EAGER, "old/bot.py": EAGER}
    assert upload(zipped(files)).uploaded_entry == next(iter(files))


@pytest.mark.parametrize("project", UNCLEAR)
def test_two_files_that_could_be_meant_are_both_named_and_either_can_be_chosen(upload, project):
    files = UNCLEAR[project]
    with pytest.raises(PackageError, match='entry = "') as refusal:
        upload(zipped(files))
    for path in files:
        assert path in str(refusal.value)
        assert upload(zipped(files | {"bot.toml": f'entry = "{path}"'})).uploaded_entry == path


def test_a_renamed_entry_is_described_by_both_names(upload):
    assert upload(zipped({"main.py": BOT, "a": ""})).describe_entry() == "main.py (stored as bot.py)"


@pytest.mark.parametrize(
    "unit", ['"""', "'\\", "import (", "from a ", "a.", " ", "\n", "/*", "run ", "run(", "import"]
)
def test_odd_source_is_read_quickly(upload, unit):
    data = zipped(dict.fromkeys(["a.py", "b.js"], unit * (125_000 // len(unit))) | {"agent.py": BOT})
    started = time.process_time()
    assert upload(data).manifest.entry == "agent.py"
    assert time.process_time() - started < 5


def test_a_link_that_nothing_uses_is_left_out(upload, tmp_path):
    files = {"bot.py": BOT + b"[1].index(1)\n", "setup.py": b"open('index.md')"}
    folder = write_files(tmp_path / "bot", files | {"docs/.keep": ""})
    (folder / "docs/index.md").symlink_to(".")
    packages = [
        upload(zipped([*files.items(), (zip_entry("docs/index.md", stat.S_IFLNK), b"../README.md")])),
        upload(tarred(files, tar_entry("docs/index.md", tarfile.SYMTYPE, "../README.md"))),
        upload(tarred(files, tar_entry("docs/index.md", tarfile.LNKTYPE, "bot.py"))),
        pack(folder, tmp_path / "out.zip", Limits()),
    ]
    clean = upload(zipped(files)).digest
    assert {(each.digest, each.dropped_links) for each in packages} == {(clean, ("docs/index.md",))}


@pytest.mark.parametrize(
    ("files", "link"),
    [
        ({"bot.py": "import odds\n" + EAGER}, "odds.py"),
        ({"bot.py": "from shared.odds import SIX\n" + EAGER}, "shared"),
        ({"bot.py": "import odds\n" + EAGER, "odds.py": "open('data/best.npy')"}, "data/best.npy"),
        ({"bot.cpp": "#include <eigen/Dense>\n" + CPP}, "eigen"),
        ({"v1.py": EAGER, "notes.md": ""}, "bot.py"),
        ({"old/bot.py": EAGER}, "agent.py"),
        ({"notes.md": ""}, "agent.py"),
        ({"a.py": EAGER, "bot.toml": 'entry = "best"'}, "best"),
    ],
)
def test_a_link_that_the_bot_uses_or_that_could_be_its_entry_is_refused(upload, files, link):
    with pytest.raises(PackageError, match=f"{link} is a link"):
        upload(zipped([*files.items(), (zip_entry(link, stat.S_IFLNK), b"elsewhere")]))
