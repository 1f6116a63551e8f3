"""An invalid upload is refused with its cause, and nothing is written."""

import gzip
import os
import stat
import struct
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress
from random import Random

import pytest

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages import PackageError, pack
from tests.contracts.packages.uploads import BOT, CLEAN, LFS_POINTER, tar_entry, tarred, zip_entry, zipped
from tests.workers.runtimes.helpers import write_files

ONE = {"bot.py": BOT}
LIBRARY = {"META-INF/MANIFEST.MF": b"Manifest-Version: 1.0\n", "Bot.class": b"\xca\xfe\xba\xbe\0\0\0\x3d"}
NOISE = Random(0).randbytes(MIB + 1000)


def edited(data, offset, new):
    """A one-file zip with a field of its directory entry overwritten."""
    start = data.index(b"PK\x01\x02") + offset
    return data[:start] + new + data[start + len(new) :]


def with_manifest(text):
    return zipped(ONE | {"bot.toml": text})


def bare_header(kind, size):
    info = tar_entry("bot.py", kind)
    info.size = size
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + bytes(20 * MIB), 1)


INVALID_UPLOADS = {
    "parent": (zipped(ONE | {"../x.py": b""}), "../x.py leaves the bot's folder"),
    "parent by backslash": (zipped(ONE | {"a\\..\\..\\x": b""}), "leaves the bot's folder"),
    "parent of ignored files": (tarred(ONE | {".git/../../x": b""}), "leaves the bot's folder"),
    "absolute": (tarred(ONE | {"/x.py": b""}), "/x.py leaves the bot's folder"),
    "drive": (zipped(ONE | {"C:\\x.py": b""}), "leaves the bot's folder"),
    "tar device": (tarred(ONE, tar_entry("x", tarfile.CHRTYPE)), "x is a device"),
    "zip device": (zipped([*ONE.items(), (zip_entry("x", stat.S_IFBLK), b"")]), "x is a device"),
    "duplicate": (zipped([*ONE.items(), *ONE.items()]), "same name: bot.py"),
    "duplicate but for case": (zipped(ONE | {"Bot.py": BOT}), "same name: bot.py and Bot.py"),
    "duplicate but for slashes": (zipped(ONE | {"a/b": b"", "a\\b": b""}), "same name: a/b"),
    "file and folder": (zipped(ONE | {"a": b"", "a/b": b""}), "A file and a folder have the same name: a"),
    "manifest as a folder": (zipped(ONE | {"bot.toml/a": b""}), "A file and a folder"),
    "control letters": (zipped(ONE | {"a\x1b[2J": b""}), r'"a\x1b[2J" is not readable'),
    "undecodable name": (tarred(ONE | {"a\udce9": b""}), "is not readable"),
    "long name": (zipped(ONE | {"é" * 200: b""}), "too long"),
    "deep name": (zipped(ONE | {"a/" * 50 + "b": b""}), "too deep"),
    "encrypted": (edited(zipped(ONE), 8, b"\x01"), "encrypted"),
    "bzip2 inside": (zipped(ONE, zipfile.ZIP_BZIP2), "with Deflate"),
    "cut-off zip": (zipped(CLEAN)[:-30], "cut off"),
    "cut-off tar.gz": (tarred(CLEAN)[:-4], "cut off"),
    "tar cut between files": (tarred(CLEAN, mode="w")[:1024], "cut off"),
    "gzip of no tar": (gzip.compress(BOT), "not a tar.gz"),
    "rar": (b"Rar!\x1a\x07\x00", "is a RAR archive"),
    "empty file": (b"", "my-bot.zip is empty"),
    "empty zip": (zipped({}), "holds no files of a bot"),
    "web page": (b"<html>Sign in</html>", "holds no program"),
    "no source": (zipped({"a.txt": b"", "b.ipynb": b""}), "Its files are: a.txt, b.ipynb"),
    "notebook": (zipped({"b.ipynb": b"{}"}), "Save a notebook's code as bot.py"),
    "zip in a zip": (zipped({"in.zip": zipped(ONE, zipfile.ZIP_STORED)}), "only another archive, in.zip"),
    "tar in a zip": (zipped({"in.tar": tarred(ONE, mode="w")}), "only another archive, in.tar"),
    "windows program": (b"MZ\x90\0" + bytes(80), "built for Windows"),
    "macos program": (b"\xca\xfe\xba\xbe\0\0\0\2" + bytes(80), "built for macOS"),
    "library jar": (zipped(LIBRARY), "names no Main-Class"),
    "library jar in a zip": (zipped({"out/bot.jar": zipped(LIBRARY)}), "names no Main-Class"),
    "class files": (zipped({"Bot.class": LIBRARY["Bot.class"]}), "Send their source, or a jar"),
    "program in git lfs": (zipped({"bot": LFS_POINTER, "a.md": b""}), "only a Git LFS pointer in bot."),
    "two entries": (
        zipped({"a.py": BOT, "b.py": BOT}),
        "my-bot.zip holds two programs (a.py, b.py), and each could be meant",
    ),
    "two folders": (zipped({"v1/bot.py": BOT, "v2/bot.py": BOT}), "two programs (v1/bot.py, v2/bot.py)"),
    "two languages": (
        zipped({"bot.py": BOT, "bot.js": b'const { run } = require("hotel-bot");\nrun(Eager);'}),
        "two programs (bot.js, bot.py)",
    ),
    "two manifests": (zipped(ONE | {"bot.toml": b"", "bot.toml.txt": b""}), "two manifests"),
    "buried manifest": (zipped({"a.txt": b"", "b/bot.toml": b"", "b/bot.py": BOT}), "belongs at the top"),
    "bare word": (with_manifest(b"\nentry = bot.py"), "line 2"),
    "curly quotes": (with_manifest("entry = “bot.py”".encode()), "Type straight quotes"),
    "backslash": (with_manifest(rb'entry = "src\player.py"'), "Write / for each backslash"),
    "unknown key": (with_manifest(b'entyr = "bot.py"'), "the key entyr"),
    "number": (with_manifest(b"entry = 3"), "entry must be text"),
    "unknown language": (with_manifest(b'language = "pyhton"'), "pyhton. Choose one of: cpp, executable"),
    "missing entry": (with_manifest(b'entry = "x.py"'), "x.py, but there is no such file"),
    "entry outside": (with_manifest(b'entry = "../x.py"'), "leaves the bot's folder"),
    "nested manifest": (with_manifest(b"a = " + b"[" * 5000), "nested too deeply"),
    "huge manifest": (with_manifest(b"#" * 20_000), "16 KiB at most"),
    "npm dependency": (
        zipped({"bot.js": b"", "package.json": b'{"dependencies": {"lodash": "4", "@grpc/grpc-js": "1"}}'}),
        "depends on lodash, but node_modules is left out",
    ),
}
OVER_A_LIMIT = {
    "packed": (lambda: zipped(ONE | {"noise": NOISE}), "the limit is 1 MiB"),
    "zip bomb": (lambda: zipped(ONE | {"zeros": bytes(20 * MIB)}), "limit of 2 MiB"),
    "zip bomb that lies": (
        lambda: edited(zipped({"bot.py": bytes(20 * MIB)}), 24, struct.pack("<L", 9)),
        "damaged",
    ),
    "tar bomb": (lambda: bare_header(tarfile.REGTYPE, 10**12), "limit of 2 MiB"),
    "tar header bomb": (lambda: bare_header(tarfile.XHDTYPE, 20 * MIB), "damaged"),
    "tar of negative size": (lambda: bare_header(tarfile.REGTYPE, -512), "damaged"),
    "files": (lambda: zipped({f"{n}.py": b"" for n in range(11)}), "too many files: the limit is 10"),
    "ignored files": (lambda: zipped(ONE | {f".git/{n}": b"" for n in range(2001)}), "too many files"),
}


@pytest.mark.parametrize("case", INVALID_UPLOADS)
def test_a_bad_upload_is_refused_with_its_cause_and_the_last_package_is_kept(upload, tmp_path, case):
    data, cause = INVALID_UPLOADS[case]
    (tmp_path / "package.zip").write_bytes(b"the last one")
    with pytest.raises(PackageError) as refusal:
        upload(data)
    assert cause in str(refusal.value)
    assert (tmp_path / "package.zip").read_bytes() == b"the last one"
    assert {path.name for path in tmp_path.iterdir()} == {"upload", "package.zip"}


@pytest.mark.parametrize("case", OVER_A_LIMIT)
def test_an_upload_over_a_limit_is_refused_without_being_inflated(upload, case):
    make, cause = OVER_A_LIMIT[case]
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(PackageError, match=cause):
            upload(data, upload_packed_mib=1, upload_unpacked_mib=2, upload_files=10)
        assert tracemalloc.get_traced_memory()[1] < 5 * MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("create", "cause"),
    [
        (os.mkfifo, "x is a device, pipe or socket"),
        (lambda path: path.write_bytes(NOISE), "the limit is 1 MiB"),
    ],
)
def test_a_folder_is_held_to_the_same_rules(tmp_path, create, cause):
    create(write_files(tmp_path / "bot", ONE) / "x")
    with pytest.raises(PackageError, match=cause):
        pack(tmp_path / "bot", tmp_path / "out.zip", Limits(upload_packed_mib=1))
    assert [path.name for path in tmp_path.iterdir()] == ["bot"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PackageError, match=r"There is no file or folder .*nobot"):
        pack(tmp_path / "nobot", tmp_path / "out.zip", Limits())


@pytest.mark.parametrize(
    "whole", [zipped(CLEAN), tarred(CLEAN), tarred(CLEAN, mode="w")], ids=["zip", "tgz", "tar"]
)
def test_a_damaged_archive_is_a_bot_or_a_refusal_and_never_a_traceback(upload, whole):
    rng, packed = Random(1), 0
    for _ in range(200):
        data = bytearray(whole)
        data[rng.randrange(min(len(data), 4000))] = rng.randrange(256)
        with suppress(PackageError):
            upload(bytes(data))
            packed += 1
    assert packed < 200
