"""Uploads in the forms that people send."""

import io
import tarfile
import warnings
import zipfile

from tests.example_bot import EAGER

BOT = EAGER.encode()
WEIGHTS = b"\xef\xbb\xbf\r\n\x00\x01\r"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9000000\n"
CLEAN = {
    "bot.py": BOT,
    "helpers/odds.py": b"SIX = 6\n",
    "données/mes poids.bin": WEIGHTS,
    "table.csv": b"a,b\n1,2\n",
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` maps, or pairs, a name or a ZipInfo with its content."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, data in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, *others, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
        for info in others:
            archive.addfile(info)
    return buffer.getvalue()


def tar_entry(name, kind, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


def zip_entry(name, mode):
    info = zipfile.ZipInfo(name)
    info.external_attr = mode << 16
    return info


def inside(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}
