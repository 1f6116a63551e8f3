"""What the systemd recipe and `./dev up` rely on. `./dev trial systemd` and `./dev trial up` run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hotel_platform.environment import build_database_config
from hotel_workers.runtimes.kits import npm
from tests.docs.pages import ROOT
from tests.trials.debian import read_recipe
from tests.workers.sandbox.harness import as_ordinary_user

UNITS = [path.read_text() for path in sorted(ROOT.glob("deploy/systemd/*.service"))]
# conda-forge and uv build Python against the headers of an old Linux, which leaves these out.
NOT_IN_EVERY_BUILD = re.compile(
    r"\b(os\.(memfd_create|MFD_\w+|pidfd_\w+|P_PIDFD|copy_file_range|getrandom)|signal\.pidfd_send_signal"
    r"|socket\.(TCP_NOTSENT_LOWAT|AF_VSOCK)|fcntl\.F_\w*(SEAL|OFD)\w*)\b"
)


def test_the_recipe_gives_each_user_a_home_that_its_unit_makes():
    homes = dict(re.findall(r"useradd .*--home-dir (\S+) (\S+)", "\n".join(read_recipe()[1])))
    for unit in UNITS:
        kind, name = re.search(r"^(State|Cache)Directory=(.*)", unit, re.MULTILINE).groups()
        parent = {"State": "/var/lib", "Cache": "/var/cache"}[kind]
        assert f"\nUser={homes[f'{parent}/{name}']}\n" in unit


def test_no_unit_refuses_access_to_a_home():
    assert set(re.findall(r"^ProtectHome=(.*)", "".join(UNITS), re.MULTILINE)) == {"tmpfs"}


def test_postgresql_is_not_sent_to_look_for_a_certificate_in_a_closed_home(tmp_path, monkeypatch):
    def get_options():
        return build_database_config("postgres://hotel@db.example/hotel", Path())["OPTIONS"]

    monkeypatch.setenv("HOME", str(tmp_path))
    assert "sslcert" not in get_options()
    import psycopg  # noqa: F401 (it may be installed under root's home)

    with as_ordinary_user(), pytest.raises(NotADirectoryError):
        Path(get_options()["sslcert"]).stat()


def test_npm_needs_no_home(tmp_path, monkeypatch):
    pins, folder = tmp_path / "pins", tmp_path / "download"
    (pins / "package").mkdir(parents=True)
    (pins / "package/package.json").write_text('{"name": "part", "version": "1.0.0"}')
    shutil.make_archive(tmp_path / "part", "gztar", pins, "package")
    wanted = {"dependencies": {"part": "file:../part.tar.gz"}}
    locked = {"": wanted, "node_modules/part": {"version": "1.0.0", "resolved": "file:../part.tar.gz"}}
    (pins / "package.json").write_text(json.dumps(wanted))
    (pins / "package-lock.json").write_text(json.dumps({"lockfileVersion": 3, "packages": locked}))
    folder.mkdir()
    monkeypatch.setenv("HOME", f"{os.devnull}/none")
    monkeypatch.setenv("npm_config_offline", "true")
    npm.download_packages(pins, folder)
    assert {path.name for path in folder.iterdir()} == {"node_modules", *npm.NPM_FILES}
    assert (folder / "node_modules/part/package.json").is_file()


def test_an_old_bubblewrap_is_refused_with_a_remedy_before_anything_is_installed(tmp_path):
    for name in ("dev", "workers/hotel_workers/sandbox/advice.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: Unknown option --disable-userns' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHON": sys.executable}
    done = subprocess.run([tmp_path / "dev", "up"], env=env, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.search("too old.*24.04.*conda-forge bubblewrap", done.stderr)
    assert not (tmp_path / ".venv").exists()


def test_the_source_uses_nothing_that_some_builds_of_python_lack():
    sources = {path: path.read_text(encoding="utf-8") for path in ROOT.glob("*/hotel_*/**/*.py")}
    assert len(sources) > 100
    assert [path for path, text in sources.items() if NOT_IN_EVERY_BUILD.search(text)] == []
