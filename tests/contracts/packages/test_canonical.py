"""The stored form, which must stay readable for ever."""

import hashlib
import io
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hotel_contracts.limits import Limits
from hotel_contracts.packages import Manifest, PackageError, open_package
from tests.contracts.packages.uploads import BOT, CLEAN, zipped

FORMAT_1 = {"bot.py": b"pass\n", "bot.toml": b'language = "python"\nentry = "bot.py"\n'}


def stored(tmp_path, files, comment=b"hotel-package 1"):
    buffer = io.BytesIO(zipped(files, zipfile.ZIP_STORED))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = comment
    (tmp_path / "stored.zip").write_bytes(buffer.getvalue())
    return tmp_path / "stored.zip"


def test_format_1_has_the_documented_digest_however_it_is_compressed(upload, tmp_path):
    lines = [path.encode() + b"\0" + hashlib.sha256(data).digest() for path, data in FORMAT_1.items()]
    digest = hashlib.sha256(b"hotel-package 1\n" + b"".join(lines)).hexdigest()
    package = open_package(stored(tmp_path, FORMAT_1), Limits())
    assert (package.digest, package.manifest) == (digest, Manifest("python", "bot.py"))
    assert upload(b"pass\n", name="a.py").digest == digest


def test_a_change_of_content_or_name_changes_the_digest(upload):
    bots = [
        CLEAN,
        CLEAN | {"a": b""},
        CLEAN | {"b": b""},
        CLEAN | {"a": b" "},
        CLEAN | {"bot.toml": b'build="true"'},
    ]
    assert len({upload(zipped(files)).digest for files in bots}) == len(bots)


@pytest.mark.parametrize(
    ("files", "comment", "cause"),
    [
        (FORMAT_1, b"", "not a stored bot package"),
        (FORMAT_1, b"hotel-package 2", "newer format"),
        ({"bot.py": b""}, b"hotel-package 1", "not a stored bot package"),
        ({"bot.toml": FORMAT_1["bot.toml"]}, b"hotel-package 1", "not a stored bot package"),
        (FORMAT_1 | {"c\\d": b""}, b"hotel-package 1", "not a stored bot package"),
        ({"../a": b""} | FORMAT_1, b"hotel-package 1", "leaves the bot's folder"),
        (FORMAT_1 | {"zeros": bytes(2 << 20)}, b"hotel-package 1", "too large"),
    ],
)
def test_only_a_canonical_zip_opens(tmp_path, files, comment, cause):
    with pytest.raises(PackageError, match=cause):
        open_package(stored(tmp_path, files, comment), Limits(upload_unpacked_mib=1))


PARTS = st.sampled_from(
    ["bot.py", "Main.py", "a.txt", "src", "lib", "pyvenv.cfg", ".git", "e\u0301", "bot.toml"]
)
PATHS = st.lists(PARTS, min_size=1, max_size=3).map("/".join)
CONTENTS = st.lists(
    st.sampled_from([BOT, b"\r", b"\n", b"\xef\xbb\xbf", b"\xff\xfe", b"\0", b"#!/"]), max_size=4
)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(PATHS, CONTENTS.map(b"".join), max_size=4), st.sampled_from(["main.py", "src/a.py"]))
def test_packing_a_package_again_changes_nothing(upload, files, entry):
    try:
        package = upload(zipped({entry: BOT} | files))
    except PackageError:
        return
    assert upload(package.path.read_bytes()) == package
