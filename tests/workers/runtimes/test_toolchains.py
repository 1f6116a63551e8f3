"""Projects of bots that speak the line protocol, from the upload to a game."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from hotel_contracts.packages import pack
from hotel_contracts.runtimes import known_runtimes
from hotel_engine import FaultKind
from hotel_workers.builds import build
from hotel_workers.runtimes import available_runtimes, describe_missing
from hotel_workers.runtimes.kits import typescript
from hotel_workers.sandbox import Sandbox
from tests.contracts.packages.uploads import inside, zipped
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, get_sandbox, pack_and_build, play, write_files

pytestmark = pytest.mark.slow

# Each of these bots logs the expression that replaces SIX, and plays the last action that it is offered.
JAVA = """
public class Player {
  public static void main(String[] arguments) throws Exception {
    System.out.println(SIX);
    System.out.println("@ready");
    var input = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
    String action = "";
    for (String line; (line = input.readLine()) != null; ) {
      if (line.startsWith("action ")) action = line.split(" ", 3)[2];
      if (line.equals("go")) System.out.println("@play " + action);
    }
  }
}
"""
RUST = """
fn main() {
    println!("{}", SIX);
    println!("@ready");
    let mut action = String::new();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if line.starts_with("action ") { action = line.splitn(3, ' ').last().unwrap().into(); }
        if line == "go" { println!("@play {action}"); }
    }
}
"""
GO = """package main

import ("bufio"; "fmt"; "os"; "strings")
// IMPORTS

func main() {
	fmt.Println(SIX)
	fmt.Println("@ready")
	action := ""
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		if words := strings.SplitN(input.Text(), " ", 3); words[0] == "action" {
			action = words[2]
		} else if words[0] == "go" {
			fmt.Println("@play", action)
		}
	}
}
"""
NODE = """
console.log(String(SIX));
console.log("@ready");
let action = "";
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  if (line.startsWith("action ")) action = line.split(" ").slice(2).join(" ");
  if (line === "go") console.log(`@play ${action}`);
});
"""
TYPESCRIPT = 'import * as readline from "node:readline";' + NODE.replace("(line)", "(line: string)")
CPP = """#include <cstdio>
#include <cstring>
int main() {
  char line[999], action[999];
  std::printf("%d\\n", SIX);
  std::puts("@ready");
  while (!std::fflush(stdout) && std::fgets(line, sizeof line, stdin)) {
    std::sscanf(line, "action %*s %[^\\n]", action);
    if (!std::strcmp(line, "go\\n")) std::printf("@play %s\\n", action);
  }
}
"""
PERL = r"""$| = 1;
print "6\n", "\@ready\n";
while (<STDIN>) {
    $action = $1 if /^action \S+ (.*)/;
    print "\@play $action\n" if /^go$/;
}
"""
CRATE = '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "%s"\n'
NEEDS_A_CRATE = {
    "Cargo.toml": CRATE % ("my-bot", 2024) + '[dependencies]\ndice = "0.1"\n',
    "src/main.rs": RUST.replace("SIX", "dice::SIX"),
}
NEEDS_A_MODULE = {
    "go.mod": "module my-bot\n\ngo 1.25.1\n\ntoolchain go1.25.2\n\nrequire example.com/dice v1.0.0\n",
    "cmd/bot/main.go": GO.replace("// IMPORTS", 'import "example.com/dice"').replace("SIX", "dice.Six"),
}
PROJECTS = {
    "maven": {
        "pom.xml": "<project/>",
        "src/main/java/org/mine/Player.java": "\ufeffpackage org.mine;"
        + JAVA.replace("SIX", 'Player.class.getResourceAsStream("/six").read() - new Odds().zéro'),
        "src/main/java/org/mine/Odds.java": "package org.mine;\n"
        "class Odds { int zéro = '0' + new java.security.SecureRandom().nextInt(1); }",
        "src/main/resources/six": "6",
        "src/test/java/org/mine/Checks.java": "import org.junit.Test;",
    },
    "cargo": {
        **NEEDS_A_CRATE,
        "vendor/dice/Cargo.toml": CRATE % ("dice", 2021),
        "vendor/dice/src/lib.rs": "pub const SIX: u8 = 6;\r\n",
        "vendor/dice/.gitignore": "",
        "vendor/dice/.cargo-checksum.json": json.dumps(
            {"files": {".gitignore": "0" * 64}, "package": "1" * 64}
        ),
        "bot/notes.txt": "A folder has the program's usual name.",
    },
    "go": {
        **NEEDS_A_MODULE,
        "vendor/modules.txt": "# example.com/dice v1.0.0\n## explicit\nexample.com/dice\n",
        "vendor/example.com/dice/dice.go": "package dice\n\nconst Six = 6\n",
    },
    "typescript": {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}, "future": 1,}} // A note',
        "src/index.ts": 'import { One } from "./one.ts"; import { two } from "@/odds";\n'
        'import { three } from "./three.js";\n' + TYPESCRIPT.replace("SIX", "One.Pip + two + await three"),
        "src/one.ts": "export const enum One { Pip = 1 }",
        "src/odds/index.ts": "export const two: number = 2;",
        "src/three.js": "exports.three = 3;",
    },
    "cpp": {"player.cpp": CPP.replace("SIX", "6")},
}


@cache
def get_sandbox_without_cgroups():
    return Sandbox((), (), "the test wants none")


def assert_plays(built, sandbox):
    (game,) = play(built, sandbox)
    assert (game.faults, game.logs[0].output) == ([], "6\n")


def build_files(files, tmp_path, sandbox):
    return pack_and_build(write_files(tmp_path / "bot", files), tmp_path, sandbox)


@pytest.mark.parametrize("project", PROJECTS)
def test_a_project_builds_without_cgroups_and_plays_in_both_sandboxes(tmp_path, project):
    built = build_files(PROJECTS[project], tmp_path, get_sandbox_without_cgroups())
    assert_plays(built, get_sandbox_without_cgroups())
    assert_plays(built, get_sandbox())


@pytest.mark.parametrize("project", PROJECTS)
def test_a_project_builds_and_plays_for_an_author_who_has_no_shell(tmp_path, monkeypatch, project):
    start = subprocess.Popen.__init__

    def refuse_sh(self, argv, *others, **options):
        assert argv[0] != "sh"
        start(self, argv, *others, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", refuse_sh)
    monkeypatch.setenv("HOTEL_PORTABLE", "1")
    monkeypatch.setattr("hotel_workers.builds.cache_path", lambda *_: tmp_path / "never built")
    assert_plays(build_files(PROJECTS[project], tmp_path, None), None)


def test_a_lone_java_file_builds_into_a_jar_that_is_a_bot_and_a_library_too(tmp_path):
    source = (
        write_files(tmp_path, {"my bot.java": "package odds;" + JAVA.replace("SIX", "6")}) / "my bot.java"
    )
    built = pack_and_build(source, tmp_path, get_sandbox())
    shutil.unpack_archive(built.program.path, tmp_path / "made")
    jar = tmp_path / "made" / "bot.jar"
    uploaded = pack_and_build(jar, tmp_path, get_sandbox())
    assert uploaded.command == ""
    assert_plays(uploaded, get_sandbox())

    user = "class Main { public static void main(String[] a) throws Exception { odds.Player.main(a); } }"
    files = {"Main.java": user, f"lib/my {'long ' * 20}name.jar": jar.read_bytes()}
    assert_plays(build_files(files, tmp_path, get_sandbox()), get_sandbox())


def test_a_lone_rust_file_sees_the_toolchain_and_not_the_home_around_it(tmp_path):
    folders = f"{Path.home()} /etc/passwd"
    files = {
        "bot.rs": RUST.replace("SIX", "6"),
        "bot.toml": f'build = "ls -d {folders} 2>/dev/null; rustc bot.rs"',
    }
    built = build_files(files, tmp_path, get_sandbox())
    assert (built.error, built.log) == ("", "")
    assert_plays(pack_and_build(tmp_path / "bot" / "bot.rs", tmp_path, get_sandbox()), get_sandbox())


def test_typescript_builds_with_debians_compiler_when_nothing_was_downloaded(tmp_path, monkeypatch):
    monkeypatch.setattr(typescript, "get_download_path", lambda _: tmp_path / "nothing")
    monkeypatch.setenv("PATH", f"/usr/bin:{os.environ['PATH']}")
    assert_plays(build_files(PROJECTS["typescript"], tmp_path, get_sandbox()), get_sandbox())


def test_a_typescript_exception_names_the_line_of_the_source(tmp_path):
    files = {"bot.ts": "interface A {\n  b: number;\n}\nthrow new Error('no plan');"}
    (game,) = play(build_files(files, tmp_path, get_sandbox()), get_sandbox())
    assert "/bot/bot.ts:4" in game.logs[0].output


JAVA_HOARD = """  static Object[] kept = new Object[50_000];
  static int hoard() {
    var random = new java.util.Random(1);
    for (int n = 0; n < COUNT; n++) kept[random.nextInt(kept.length)] = new byte[SIZE];
    return 6;
  }
  public static void main"""
GO_HOARD = """
var kept [50_000][]byte

func hoard() int {
	for n := 0; n < COUNT; n++ {
		kept[n%len(kept)] = []byte(strings.Repeat("x", SIZE))
	}
	return 6
}
"""


@pytest.mark.parametrize(
    ("name", "source"),
    [("bot.java", JAVA.replace("  public static void main", JAVA_HOARD)), ("bot.go", GO + GO_HOARD)],
    ids=["java", "go"],
)
def test_garbage_is_collected_within_the_memory_limit_and_a_full_heap_is_a_memory_fault(
    tmp_path, name, source
):
    # The first bot keeps 200 MB and discards four times that. The second would keep 1 GB.
    source = source.replace("SIX", "hoard()").replace("COUNT", "250_000")
    assert_plays(build_files({name: source.replace("SIZE", "4000")}, tmp_path, get_sandbox()), get_sandbox())
    greedy = build_files({name: source.replace("SIZE", "20_000")}, tmp_path, get_sandbox())
    for sandbox in get_sandbox(), get_sandbox_without_cgroups():
        assert [fault.kind for fault in play(greedy, sandbox)[0].faults] == [FaultKind.MEMORY]


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (NEEDS_A_CRATE, "Run `cargo vendor`"),
        (NEEDS_A_MODULE, "Run `go mod vendor`"),
        ({"bot.rs": "use rand::Rng;\nfn main() {}"}, "each crate named in Cargo.toml"),
        ({"Cargo.toml": CRATE % ("a", 2099), "src/main.rs": RUST}, 'Write edition = "2021"'),
        ({"Cargo.toml": CRATE % ("a\\u0000", 2021), "src/main.rs": RUST}, "invalid character"),
        ({"bot.go": 'package main\nimport _ "mine/odds"\nfunc main() {}'}, "upload the whole module"),
        ({"Bot.java": "import com.google.gson.Gson;\nclass Bot {}"}, "neither Maven nor Gradle"),
        ({"bot.ts": "let a: = 1;"}, "bot.ts(1,8): error TS1110"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_build_names_its_cause(tmp_path, files, advice):
    built = build_files(files, tmp_path, get_sandbox())
    assert built.program is None
    assert advice in built.error + built.log


def test_an_operator_adds_perl_with_one_file(tmp_path, monkeypatch):
    declaration = 'title = "Perl"\nprotocol = "lines"\nsuffixes = [".pl"]\nrun = ["perl", "{entry}"]\n'
    monkeypatch.setenv("HOTEL_RUNTIMES", str(write_files(tmp_path / "runtimes", {"perl.toml": declaration})))
    assert "perl" in available_runtimes()
    upload = write_files(tmp_path, {"upload": zipped(inside("my-bot", {"eager.pl": PERL}))}) / "upload"
    package = pack(upload, tmp_path / "source.zip", GENEROUS_LIMITS, name="my-bot.zip")
    assert_plays(build(package, tmp_path / "program.zip", GENEROUS_LIMITS, get_sandbox()), get_sandbox())


def test_line_bots_in_cpp_and_javascript_need_only_the_compiler_or_node(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for program in ("g++", "node"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    sandbox = get_sandbox()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))
    assert set(available_runtimes()) == {"python", "executable", "cpp-lines", "javascript-lines"}
    source = 'const readline = require("node:readline");' + NODE.replace("SIX", "6")
    assert_plays(build_files({"player.js": source}, tmp_path, sandbox), sandbox)


@pytest.mark.parametrize(
    ("language", "package"),
    [("java", "default-jdk-headless"), ("go", "golang-go"), ("rust", "cargo-web"), ("typescript", "nodejs")],
)
def test_a_missing_toolchain_names_its_debian_package(tmp_path, monkeypatch, language, package):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert package in describe_missing(known_runtimes()[language])


def test_a_version_manager_with_no_toolchain_is_not_offered(tmp_path, monkeypatch):
    write_files(tmp_path, {"rustc": "#!/bin/sh\necho no default is configured >&2; exit 1", "cargo": ""})
    for name in ("rustc", "cargo"):
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "Its rustc does not work: no default is configured" in describe_missing(known_runtimes()["rust"])
