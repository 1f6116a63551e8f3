"""The usual projects of bots that speak the line protocol are recognised without a bot.toml."""

import json
import zipfile

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import Manifest, PackageError, pack
from hotel_contracts.packages.java import read_java_names
from tests.contracts.packages.uploads import inside, zipped
from tests.workers.runtimes.helpers import write_files

JAVA = b'package a.b;\npublic class Player {\n  public static void main(String[] a) { say("@ready"); }\n}\n'
RUST = b'fn main() {\n    println!("@ready");\n}\n'
GO = b'package main\n\nfunc main() {\n\tsay("@ready")\n}\n'
SCRIPT = b'console.log("@ready");\n'
CPP = b'int main() { puts("@ready"); }\n'
LINE_ELF = b"\x7fELF\0@ready\0"
GRPC_ELF = b"\x7fELF\0HOTEL_REFEREE\0"
JAR = zipped({"META-INF/MANIFEST.MF": b"Main-Class: Bot\n", "Bot.class": b"\xca\xfe\xba\xbe\0\0\0\x3d"})
CARGO = {"Cargo.toml": b"[package]\n", "src/main.rs": RUST}
VENDORED = {
    ".cargo/config.toml": b"[source.crates-io]\n",
    "vendor/six/Cargo.toml": b"[package]\n",
    "vendor/six/src/main.rs": b"fn main() {}",
    "vendor/six/.cargo-checksum.json": b'{"files": {".gitignore": "00"}, "package": "ab"}',
}


def repack(package, tmp_path):
    return pack(package.path, tmp_path / "again.zip", Limits())


@pytest.mark.parametrize(
    ("name", "data", "language", "entry"),
    [
        ("Player (1).java", JAVA, "java", "Player.java"),
        ("Player.java.txt", JAVA, "java", "Player.java"),
        ("player.jar", JAR, "java", "bot.jar"),
        ("download", JAR, "java", "bot.jar"),
        ("my bot.rs", RUST, "rust", "bot.rs"),
        ("bot_test.go", GO, "go", "bot.go"),
        ("player.ts", SCRIPT, "typescript", "bot.ts"),
        ("player.js", SCRIPT, "javascript-lines", "bot.js"),
        ("player.cpp", CPP, "cpp-lines", "bot.cpp"),
        ("player.py", b"print('@ready', flush=True)", "python", "bot.py"),
        ("a.out", LINE_ELF, "executable", "bot"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lone_file_is_a_line_bot(upload, tmp_path, name, data, language, entry):
    package = upload(data, name)
    assert package.manifest == Manifest(language, entry, protocol="lines")
    assert repack(package, tmp_path).digest == package.digest


PROJECTS = {
    "src/main/java/a/b/Player.java": {
        "pom.xml": b"",
        "src/main/java/a/b/Player.java": JAVA,
        "src/main/java/a/b/Odds.java": b"class Odds {}",
        "src/test/java/a/b/Main.java": JAVA,
        "target/player.jar": JAR,
    },
    "app/src/main/java/App.java": {
        "gradle/wrapper/gradle-wrapper.jar": JAR,
        "app/build.gradle.kts": b"",
        "app/src/main/java/App.java": JAVA,
        "app/build/reports/js/report.js": b"",
    },
    "Player.java": {"Player.java": JAVA, "PlayerTest.java": JAVA, "lib/bot.jar": JAR},
    "App.java": {"App.java": JAVA, "Bot.java": b"class Bot {}"},
    "start.ts": {"start.ts": b"import {a} from './bot';", "bot.ts": b"import './kit.js';", "kit.ts": SCRIPT},
    "main.py": {"main.py": b"import bot", "bot.py": b"def play(): print('@ready')"},
    "player.jar": {"player.jar": JAR, "lib/odds.jar": JAR, "weights.bin": b"1"},
    "src/main.rs": {
        **CARGO,
        **VENDORED,
        "build.rs": b"fn main() {}",
        "src/bin/bot.rs": RUST,
        "main.py": b"import hotel_bot.rl",
        "target/release/bot": LINE_ELF,
    },
    "main.go": {"go.mod": b"", "main.go": GO, "bot.go": b"", "cmd/tune/main.go": GO, "bot": LINE_ELF},
    "cmd/bot/main.go": {"go.mod": b"", "cmd/bot/main.go": b"func main() {}", "hotel/h.go": b'"@ready"'},
    "src/index.ts": {
        "tsconfig.json": b"{}",
        "src/index.ts": b"run(new Bot());",
        "src/hotel.ts": SCRIPT,
        "eslint.config.js": b"",
        "dist/index.js": SCRIPT,
    },
    "bot.ts": {"bot.ts": b"", "bot.js": b"", "hotel.js": SCRIPT, "bot.test.ts": b""},
    "player.cpp": {"player.cpp": b"int main() {}", "odds.cpp": b"", "kit.h": b'"@ready"', "bot": LINE_ELF},
}


@pytest.mark.parametrize("entry", PROJECTS)
def test_a_project_has_its_usual_entry_and_loses_what_its_tools_built(upload, tmp_path, entry):
    package = upload(zipped(inside("my-bot", PROJECTS[entry])))
    assert (package.manifest.entry, package.manifest.protocol) == (entry, "lines")
    assert not [path for path in package.files if {"target", "build", "dist"} & set(path.split("/"))]
    assert repack(package, tmp_path).digest == package.digest
    folder = write_files(tmp_path / "folder", PROJECTS[entry])
    assert pack(folder, tmp_path / "folder.zip", Limits()).digest == package.digest


def test_what_cargo_built_does_not_count_towards_the_limits(upload):
    built = {f"target/debug/{number}": b"" for number in range(9)}
    assert upload(zipped(CARGO | built), upload_files=3).files == ("Cargo.toml", "bot.toml", "src/main.rs")


def test_a_new_cargo_project_is_rust_although_its_program_was_built(upload):
    files = {"Cargo.toml": b"", "src/main.rs": b"fn main() {}", "target/debug/hello": b"\x7fELF"}
    assert upload(zipped(files)).manifest == Manifest("rust", "src/main.rs", protocol="lines")


def test_cargo_keeps_its_settings_and_a_crates_checksum_but_no_credentials(upload):
    package = upload(zipped(CARGO | VENDORED | {".cargo/credentials.toml": b"token", ".env": b"secret"}))
    assert set(package.files) == {"bot.toml", *CARGO, *VENDORED}
    checksums = zipfile.ZipFile(package.path).read("vendor/six/.cargo-checksum.json")
    assert json.loads(checksums) == {"files": {}, "package": "ab"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "source"), [("a.java", JAVA), ("a.rs", RUST), ("a.go", GO), ("a.ts", SCRIPT)]
)
def test_source_saved_on_windows_is_the_same_bot(upload, name, source, encoding):
    saved = source.decode().replace("\n", "\r\n").encode(encoding)
    assert upload(saved, name).digest == upload(source, name).digest


def test_two_line_bots_are_refused_by_name(upload):
    with pytest.raises(PackageError, match=r"two programs \(Bot.java, main.go\)"):
        upload(zipped({"Bot.java": JAVA, "main.go": GO}))


@pytest.mark.parametrize(("name", "source"), [("bot.js", SCRIPT), ("bot.go", GO)])
def test_a_declared_protocol_wins_and_is_kept(upload, tmp_path, name, source):
    package = upload(zipped({name: source, "bot.toml": b'protocol = "grpc"'}))
    assert not package.manifest.uses_lines
    assert "lines" not in package.manifest.language
    assert repack(package, tmp_path).digest == package.digest


def test_a_typescript_dependency_is_refused_at_once_but_its_tools_are_not(upload):
    needs = b'{"dependencies": {"typescript": "5", "lodash": "4"}}'
    with pytest.raises(PackageError, match="depends on lodash, but"):
        upload(zipped({"bot.ts": SCRIPT, "package.json": needs}))


GRPC_RUST = {"Cargo.toml": b"", "src/main.rs": b'fn main() {\r\n  var("HOTEL_REFEREE");\r\n}'}
SCRIPT_WITH_SDK = b'require("hotel-bot").run(Eager);'
RELEASED = {
    "strays": {"player.py": b"@ready\n" + b"run(Eager)", "Main.java": b"void main() {\r\n}", "bot.ts": b""},
    "another kit": {"src/player.py": b"from hotel_bot import run\nrun(Eager)", "Bot.java": JAVA, **CARGO},
    "beside go": {"player": GRPC_ELF, "go.mod": b"module a\r\n", "main.go": b"func main() {\r\n}"},
    "in target": {**GRPC_RUST, **VENDORED, "target/release/player": GRPC_ELF, "target/CACHEDIR.TAG": b""},
    "compiled typescript": {"tsconfig.json": b"{}", "bot.ts": b"run(Eager)", "dist/bot.js": SCRIPT_WITH_SDK},
}


@pytest.mark.parametrize(
    ("case", "entry", "digest"),
    [
        ("strays", "player.py", "3ad424152a054290"),
        ("another kit", "src/player.py", "2d5c6b52df6e6b6d"),
        ("beside go", "player", "00c39f135f07dbe2"),
        ("in target", "target/release/player", "d9b3ee8f4420d1ed"),
        ("compiled typescript", "dist/bot.js", "9fc4c2d594f2b609"),
    ],
)
def test_an_upload_that_release_0_1_0_accepted_has_the_entry_and_digest_that_it_gave(
    upload, case, entry, digest
):
    package = upload(zipped(RELEASED[case]))
    assert (package.manifest.entry, package.digest[:16]) == (entry, digest)


@pytest.mark.parametrize(
    ("source", "file_name", "main_class"),
    [
        (
            "// public class A {\nclass B { char c = '{'; String s = \"}\"; static void main() {} }",
            "B.java",
            "B",
        ),
        ("public final class A { int a = B.class.x; }\nclass B { static void main() {} }", "A.java", "B"),
        ("class T { void main() {} }\npublic record A(int b) { void main() {} }", "A.java", "A"),
        ("class A { public static class B { static void main() {} } }", "A.java", "A$B"),
        ('class A { String s = """\n}\n"""; static void\nmain() {} }', "A.java", "A"),
        ("void main() {}", "Bot.java", ""),
    ],
)
def test_the_names_in_java_source_are_read(source, file_name, main_class):
    names = read_java_names(source.encode())
    assert (names.file_name, names.main_class) == (file_name, main_class)
