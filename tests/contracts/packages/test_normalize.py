"""However people save and pack a bot, it is the same bot."""

import os
import struct
import tarfile
import unicodedata
import zipfile
import zlib

import pytest

from hotel_contracts.limits import Limits
from hotel_contracts.packages import Manifest, pack, unpack
from tests.contracts.packages.uploads import BOT, CLEAN, WEIGHTS, inside, tar_entry, tarred, zipped
from tests.workers.runtimes.helpers import write_files

BOM = b"\xef\xbb\xbf"
ELF = b"\x7fELF\x02\x01\x01" + bytes(57)
IGNORED = {
    "__MACOSX/._bot.py": b"\0\5",
    ".DS_Store": b"\0",
    "helpers/Thumbs.db": b"\0",
    ".git/hooks/main.py": b"",
    ".env": b"SECRET=1",
    "helpers/__pycache__/odds.cpython-311.pyc": b"\0",
    "my env/pyvenv.cfg": b"",
    "my env/lib/python3.11/site-packages/pip/main.py": b"",
    "node_modules/long/index.js": b"",
    "bot.py~": b"",
}


def with_entry(name, source=BOT):
    return {path: data for path, data in CLEAN.items() if path != "bot.py"} | {name: source}


def unflagged(encoding, extra=b""):
    """A zip whose accented name is in this encoding, with no flag that says so."""
    raw = "données".encode(encoding)
    info = zipfile.ZipInfo("x" * len(raw) + "/mes poids.bin")
    info.extra = extra
    files = [(info if data == WEIGHTS else name, data) for name, data in CLEAN.items()]
    return zipped(files).replace(b"x" * len(raw), raw)


def unicode_path_field():
    name = "données/mes poids.bin"
    body = struct.pack("<BL", 1, zlib.crc32(name.encode("cp1252"))) + name.encode()
    return struct.pack("<HH", 0x7075, len(body)) + body


VARIANTS = {
    "stored": zipped(CLEAN, zipfile.ZIP_STORED),
    "another order": zipped(reversed(CLEAN.items())),
    "tar.gz": tarred(CLEAN),
    "tar": tarred(CLEAN, mode="w"),
    "tar of a dot": tarred(inside(".", CLEAN), tar_entry(".", tarfile.DIRTYPE)),
    "wrapping folder": zipped({"My Bot/": b""} | inside("My Bot", CLEAN)),
    "three wrapping folders": zipped(inside("home/me/bot", CLEAN)),
    "hidden wrapping folder": zipped(inside(".bot", CLEAN)),
    "ignored files": zipped(CLEAN | IGNORED),
    "finder": zipped(inside("bot", CLEAN | IGNORED) | {"__MACOSX/bot/._bot.py": b"\0"}),
    "links in a virtual environment": tarred(
        CLEAN | IGNORED, tar_entry("my env/bin/python", tarfile.SYMTYPE, "/usr/bin/python3")
    ),
    "folder is the virtual environment": zipped(CLEAN | {"pyvenv.cfg": b"", "Scripts/pip.exe": b"MZ"}),
    "backslashes": zipped({"bot\\": b""} | {f"bot/{n}".replace("/", "\\"): d for n, d in CLEAN.items()}),
    "crlf and bom": zipped(
        {n: d if d == WEIGHTS else BOM + d.replace(b"\n", b"\r\n") for n, d in CLEAN.items()}
    ),
    "utf-16": zipped(with_entry("bot.py", BOT.decode().replace("\n", "\r\n").encode("utf-16"))),
    "Bot.py": zipped(with_entry("Bot.py")),
    "BOT.PY": zipped(with_entry("BOT.PY")),
    "main.py": zipped(with_entry("main.py")),
    "decomposed accents": zipped({unicodedata.normalize("NFD", n): d for n, d in CLEAN.items()}),
    "unflagged utf-8": unflagged("utf-8"),
    "dos code page": unflagged("cp437"),
    "unicode path field": unflagged("cp1252", unicode_path_field()),
    "empty manifest": zipped(CLEAN | {"bot.toml": b""}),
    "full manifest": zipped(CLEAN | {"bot.toml": b'language = "python"\nentry = "bot.py"\n'}),
    "notepad manifest": zipped(
        with_entry("main.py") | {"Bot.toml.txt": BOM + b"Language = 'Python'\r\nentry = '.\\Main.py'\r\n"}
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_gives_the_same_zip_as_the_clean_upload(upload, variant):
    clean = upload(zipped(CLEAN))
    clean_bytes = clean.path.read_bytes()
    assert upload(VARIANTS[variant], name="told-by-content.py") == clean
    assert clean.path.read_bytes() == clean_bytes


def test_a_folder_gives_the_same_bot_as_its_zip(upload, tmp_path):
    folder = write_files(tmp_path / "My Bot", CLEAN | IGNORED)
    (folder / "my env" / "python").symlink_to("missing")
    assert pack(folder, tmp_path / "out.zip", Limits()).digest == upload(zipped(CLEAN)).digest


@pytest.mark.parametrize(
    "name", ["whatever.py", "Mon bôt (1).PY", "bot.py.txt", "bot", ".py", "C:\\me\\a.py", "a.zip"]
)
def test_a_single_file_is_a_bot_whatever_it_is_called(upload, name):
    assert upload(BOT, name=name).digest == upload(zipped({"bot.py": BOT})).digest


def test_other_files_are_kept_byte_for_byte(upload, tmp_path):
    files = CLEAN | {"model.pkl": b"(lp0\r\n.", "wide.txt": "a\r\n".encode("utf-16")}
    unpack(upload(zipped(files)), tmp_path / "out")
    assert {name: (tmp_path / "out" / name).read_bytes() for name in files} == files


def test_programs_are_executable_and_all_is_readable_whatever_the_umask(upload, tmp_path):
    package = upload(zipped({"bot": ELF, "tools/run": b"#!/bin/sh\r\n", "tools/data": b"1"}))
    before = os.umask(0o077)
    try:
        unpack(package, tmp_path / "out")
    finally:
        os.umask(before)
    modes = {path.name: path.stat().st_mode & 0o777 for path in (tmp_path / "out").rglob("*")}
    assert modes == {"bot": 0o755, "tools": 0o755, "run": 0o755, "data": 0o644, "bot.toml": 0o644}
    assert (tmp_path / "out/tools/run").read_bytes() == b"#!/bin/sh\n"


def test_ignored_files_do_not_count_towards_the_limits(upload):
    environment = {f".venv/lib/{number}.py": bytes(30_000) for number in range(50)}
    for form in (zipped, tarred):
        package = upload(form({"bot.py": BOT} | environment), upload_files=1, upload_unpacked_mib=1)
        assert package.files == ("bot.py", "bot.toml")


@pytest.mark.parametrize(
    ("files", "manifest"),
    [
        ({"clever.py": BOT, "odds.py": b"SIX = 6"}, Manifest("python", "clever.py")),
        ({"clever.py": BOT, "test_clever.py": BOT}, Manifest("python", "clever.py")),
        ({"bot.py": BOT, "train.py": BOT, "old/bot.py": BOT}, Manifest("python", "bot.py")),
        ({"bot.py": b"class Eager: ...", "main.py": BOT}, Manifest("python", "main.py")),
        ({"main.py": BOT, "tune.py": b"from main import Eager"}, Manifest("python", "main.py")),
        ({"main.py": BOT, "bot/__init__.py": b""}, Manifest("python", "main.py")),
        ({"README.md": b"", "src/main.py": BOT}, Manifest("python", "src/bot.py")),
        ({"a.py": BOT, "b.py": BOT, "bot.toml": b'entry = "b.py"'}, Manifest("python", "b.py")),
        ({"bot.py": BOT, "bot.js": b"", "bot.toml": b'language = "node"'}, Manifest("javascript", "bot.js")),
        ({"index.mjs": b"await run(Eager)\n", "odds.mjs": b""}, Manifest("javascript", "index.mjs")),
        ({"main.cpp": b"int main() {}", "main": ELF}, Manifest("cpp", "bot.cpp")),
        ({"main.cc": b"", "bot.toml": b'build = ["make", "a b"]'}, Manifest("cpp", "main.cc", "make 'a b'")),
        ({"a.c": b"", "bot.toml": b'entry = "a"\nbuild = "make a"'}, Manifest("executable", "a", "make a")),
        ({" clever.py": BOT, "odds.py": b""}, Manifest("python", " clever.py")),
        ({"a.py": BOT, "b.py": BOT, "bot.toml": b'entry = " ./b.py "'}, Manifest("python", "b.py")),
        ({"rusty": ELF, "libfast.so": ELF}, Manifest("executable", "rusty")),
        ({"bot.py": BOT, "fast.so": ELF}, Manifest("python", "bot.py")),
    ],
)
def test_the_language_and_entry_are_detected(upload, files, manifest):
    package = upload(zipped(files))
    assert package.manifest == manifest
    assert upload(package.path.read_bytes()) == package


def test_a_language_that_only_the_arena_declares_can_be_packed_for_it(tmp_path):
    folder = write_files(tmp_path / "bot", {"a.rb": "", "bot.toml": 'language = "ruby"\nentry = "a.rb"'})
    assert pack(folder, tmp_path / "out.zip", Limits(), any_language=True).manifest == Manifest(
        "ruby", "a.rb"
    )


def test_a_manifest_pasted_from_a_web_page_means_what_it_shows(upload):
    pasted = 'build\xa0=\xa0"make\xa0cafe\u0301"'.encode()
    assert upload(zipped(CLEAN | {"bot.toml": pasted})).manifest.build == "make café"


def test_an_entry_is_found_though_data_is_embedded_in_it(upload):
    files = {"clever.py": b"WEIGHTS = '" + b"0" * 100_000 + b"'\n" + BOT} | {
        f"{n}.py": b"" for n in range(400)
    }
    assert upload(zipped(files)).manifest.entry == "clever.py"
