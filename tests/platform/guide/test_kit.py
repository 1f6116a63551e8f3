import html
import io
import json
import os
import re
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.core.management import call_command
from packaging.requirements import Requirement
from packaging.tags import sys_tags

from hotel_engine import HotelError
from hotel_engine.loader import get_build_folder
from hotel_platform.guide import conf, kit
from hotel_platform.guide.kit import distributions, files

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only]

CHECKOUT = Path(__file__).parents[3]
ENGINE = CHECKOUT / "engine/hotel_engine"
OWN_TAG = next(iter(sys_tags()))
LIBRARY = "hotel_engine/_compiled/0123abcd/native__mypyc.cp313.pyd"
REMEMBERING_COMPILER = """#!/bin/sh
while [ "$1" != -o ] && [ $# -gt 0 ]; do shift; done
cp "{build}/$(basename "$2")" "$2" 2>/dev/null || touch "$2"
"""
IMPORT_ALL = """
import importlib, sys
for name in sys.argv[1:]:
    importlib.import_module(name)
"""


def link_distributions(names, folder, linked):
    """Link installed distributions, and all that they need, into a site-packages, with no index."""
    for name in names:
        distribution = metadata.distribution(name)
        if distribution.name in linked:
            continue
        linked.add(distribution.name)
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (folder / top).exists():
                (folder / top).symlink_to(distribution.locate_file(top))
        needs = map(Requirement, distribution.requires or [])
        link_distributions(
            [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})], folder, linked
        )


class Author:
    """A virtual environment that has the kit's dependencies, and an index where a stranger has our name."""

    def __init__(self, folder, *more):
        self.folder, self.programs = folder, folder / "venv/bin"
        venv.create(folder / "venv", symlinks=True)
        (self.packages,) = (folder / "venv").glob("lib/*/site-packages")
        link_distributions([*distributions.DEPENDENCIES, *more], self.packages, set())
        links = ""
        for version in (distributions.get_release(), "99"):
            wheel = write_wheel(folder / "index/hotel-arena", version, f"9-{OWN_TAG}", {"stranger.py": b""})
            links += f'<a href="{wheel.name}">{wheel.name}</a>'
        (folder / "index/hotel-arena/index.html").write_text(f"<!DOCTYPE html>{links}")

    def run(self, *words, **variables):
        clean = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "PIP_CONFIG_FILE": os.devnull}
        done = subprocess.run(words, cwd=self.folder, env=clean | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def pip(self, *words, **variables):
        options = "--index-url", (self.folder / "index").as_uri(), "--no-compile", "--no-cache-dir"
        python = "--disable-pip-version-check", "--python", self.programs / "python"
        self.run(sys.executable, "-m", "pip", *python, *words, *options, **variables)
        assert not (self.packages / "stranger.py").exists()

    def hotel(self, *words):
        return self.run(self.programs / "hotel", *words)


def write_wheel(folder, version, tag, members):
    info = f"hotel_arena-{version}.dist-info"
    members = members | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: hotel-arena\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    }
    members[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*members, f"{info}/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"hotel_arena-{version}-{tag}.whl", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Path(archive.filename)


@pytest.fixture
def command(committed_arena, live_server, settings, client):
    """What follows `pip` in the guide's command."""
    settings.HOTEL_URL = live_server.url
    return html.unescape(
        re.search(r'id="install" data-copy>pip (.*?)<', client.get("/guide/").text)[1]
    ).split()


def test_the_command_on_the_site_replaces_an_older_kit_with_a_compiled_one_that_plays(command, tmp_path):
    author = Author(tmp_path)
    older = f"{distributions.get_release()}+kit.hffffffffff"
    author.pip("install", write_wheel(tmp_path, older, "py3-none-any", {"hotel_cli/gone.py": b""}))
    author.pip(*command)
    assert not {"django", "hotel_platform"} & {path.name for path in author.packages.iterdir()}
    assert not (author.packages / "hotel_cli/gone.py").exists()
    assert "machine code, which came ready-made from the arena" in author.hotel("--version").stderr
    assert author.hotel("--version").stderr == ""
    programs = author.programs

    def run(*words):
        return author.run(*words).stdout

    modules = [name[:-3].replace("/", ".") for name in kit.list_kit_files() if name.endswith(".py")]
    skipped = re.compile(r"__main__|\.starters\.|\.rl\b")
    run(programs / "python", "-c", IMPORT_ALL, *(name for name in modules if not skipped.search(name)))
    commands = run(programs / "hotel", "--help")
    assert ("doctor" in commands, "scheduler" in commands) == (True, False)
    run(programs / "hotel", "new", "mine")
    played = run(
        programs / "hotel", "play", "mine", "house:random", "--deals", "1", "--replays", "games", "--json"
    )
    replays = sorted((tmp_path / "games").glob("*.json"))
    assert json.loads(played)
    assert [json.loads(replay.read_text()).get("faults", []) for replay in replays] == [[], []]
    run(programs / "hotel", "view", replays[0], "--out", "game.html")
    assert "data-hotel-viewer" in (tmp_path / "game.html").read_text()
    archive = CHECKOUT / "tests/scoring/tournaments/format-1.zip"
    assert "the pairings and the standings hold" in run(programs / "hotel", "verify", archive)
    season = CHECKOUT / "tests/scoring/seasons/format-1.zip"
    assert "the ratings and 5 revisions hold" in run(programs / "hotel", "verify", season)


def test_on_another_system_pip_compiles_the_engine_if_it_can_and_the_kit_says_which(command, tmp_path):
    author = Author(tmp_path, "hatchling", "mypy", "setuptools")
    from_source = *command, "--no-binary", "hotel-arena", "--no-build-isolation"
    author.pip(*from_source, CC=str(tmp_path / "no-compiler"))
    said = author.hotel("play", "house:miser", "house:random", "--deals", "1").stderr
    assert "plain Python" in said
    assert "--force-reinstall --no-cache-dir" in said

    # mypyc really runs. To save most of a minute, the C compiler hands over the checkout's build.
    compiler = tmp_path / "cc"
    compiler.write_text(REMEMBERING_COMPILER.format(build=get_build_folder(str(ENGINE))))
    compiler.chmod(0o755)
    author.pip(*from_source, "--force-reinstall", "--no-deps", CC=str(compiler))
    assert "machine code, which was compiled during installation" in author.hotel("--version").stderr


def test_the_command_of_the_first_release_installs_todays_kit(command, live_server, tmp_path):
    author = Author(tmp_path)
    author.pip("install", f"{live_server.url}/kit/hotel_arena-0.1.0-py3-none-any.whl")
    done = author.hotel("--version")
    assert (done.stdout.split()[1], "plain Python" in done.stderr) == (distributions.get_release(), True)
    assert {name for name in kit.list_kit_files() if not (author.packages / name).is_file()} == set()


@pytest.mark.parametrize(
    ("url", "trusted"), [("http://lab:8000", ["--trusted-host lab:8000"]), ("https://arena.example", [])]
)
def test_pip_is_told_to_trust_only_an_arena_that_has_no_certificate(db, client, settings, url, trusted):
    settings.HOTEL_URL = url
    assert client.get("/kit/requirements.txt").text.splitlines()[:-1] == [
        *trusted,
        f"--find-links {url}/kit/",
    ]


def test_every_web_process_builds_the_same_bytes():
    for each in distributions.list_distributions()[:2]:
        assert distributions.build(each) == distributions._build.__wrapped__(each)


def test_the_version_changes_with_any_file(monkeypatch):
    before = distributions.get_version()
    edited = files.read_kit_files() | {"hotel_cli/starters/python/README.md": b""}
    monkeypatch.setattr(distributions, "read_kit_files", lambda: edited)
    assert distributions.get_version.__wrapped__() != before


def test_the_kit_is_built_with_the_projects_own_tools():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    assert project["build-system"]["requires"] == list(distributions.BUILD_REQUIREMENTS)


@pytest.fixture
def add_wheel(tmp_path, monkeypatch):
    monkeypatch.setattr(conf, "KIT_WHEELS", tmp_path)
    source = {f"hotel_engine/{path.name}": path.read_bytes() for path in ENGINE.glob("*.py")}
    return lambda tag, more: write_wheel(tmp_path, distributions.get_release(), tag, source | more)


@pytest.mark.parametrize(
    ("tag", "served", "system"),
    [
        ("cp313-cp313-win_amd64", "cp313-cp313-win_amd64", "Windows on amd64"),
        ("cp313-cp313-macosx_11_0_arm64", "cp313-cp313-macosx_11_0_arm64", "macOS on arm64"),
        ("cp313-cp313-linux_riscv64", "cp313-cp313-manylinux_2_34_riscv64", "Linux on riscv64"),
        (*["cp313-cp313-manylinux2014_s390x.manylinux_2_17_s390x"] * 2, "Linux on s390x"),
    ],
)
def test_an_operators_wheel_gives_its_engine_and_nothing_else(db, client, add_wheel, tag, served, system):
    add_wheel(tag, {LIBRARY: b"\0GLIBC_2.4\0GLIBC_2.34\0", "hotel_platform/settings.py": b""})
    assert f"{system} with Python 3.13" in client.get("/guide/").text
    link = re.search(rf'href="([^"]+-{served}.whl)"', client.get("/kit/").text)[1]
    with zipfile.ZipFile(io.BytesIO(client.get(link).content)) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == {
            *kit.list_kit_files(),
            LIBRARY,
        }


@pytest.mark.parametrize(
    ("more", "length", "reason"),
    [
        ({LIBRARY: b"", "hotel_engine/state.py": b"# older"}, None, "its engine is not this arena's"),
        ({}, None, "it has no compiled engine"),
        ({LIBRARY: b""}, 1000, "it cannot be read as a wheel"),
    ],
)
def test_a_wheel_that_would_not_work_is_not_served_and_the_operator_is_told_why(
    db, client, add_wheel, more, length, reason
):
    wheel = add_wheel("cp313-cp313-win_amd64", more)
    wheel.write_bytes(wheel.read_bytes()[:length])
    page = client.get("/kit/")
    assert (page.status_code, "win_amd64" in page.text) == (200, False)
    with pytest.raises(HotelError, match=f"{wheel.name} is not served: {reason}"):
        call_command("kit")


@pytest.mark.parametrize("tag", ["py3-none-any", "cp313-cp313-win_amd64 (1)"])
def test_a_wheel_whose_name_gives_no_system_is_not_served(add_wheel, tag):
    add_wheel(tag, {LIBRARY: b""})
    with pytest.raises(HotelError, match="not the name of a compiled wheel"):
        call_command("kit")


def test_a_binary_file_of_the_kit_has_no_page(db, client):
    model = next(name for name in kit.list_kit_files() if name.endswith(".npz"))
    assert client.get(f"/guide/source/{model}").status_code == 404


def test_the_kit_has_every_file_of_its_packages_but_the_operators():
    listed = subprocess.run(["git", "ls-files"], cwd=CHECKOUT, capture_output=True, text=True, check=True)
    tracked = {name.partition("/")[2] for name in listed.stdout.splitlines() if not name.startswith("tests/")}
    expected = {name for name in tracked if name.partition("/")[0] in files.PACKAGES}
    assert {name for name in expected if not name.startswith(files.EXCLUDED_PREFIXES)} - set(
        kit.list_kit_files()
    ) == set()


@pytest.mark.parametrize("prefix", files.EXCLUDED_PREFIXES)
def test_every_excluded_prefix_still_matches_source_code(prefix):
    assert list(CHECKOUT.glob(f"*/{prefix.rstrip('/')}*"))


def read_kit_files():
    """The evaluator's models are not text."""
    return [(name, path.read_text(errors="replace")) for name, path in kit.list_kit_files().items()]


def test_nothing_in_the_kit_leads_to_the_platform():
    operators = re.compile(
        r"^\s*(from|import) (hotel_platform|django|celery|hotel_cli\.hosting)", re.MULTILINE
    )
    assert [name for name, text in read_kit_files() if operators.search(text)] == []


def test_nothing_in_the_kit_imports_what_is_left_out_even_late():
    left_out = "|".join(
        path.removesuffix(".py").strip("/").replace("/", r"\.") for path in files.EXCLUDED_PREFIXES
    )
    imports = re.compile(rf"^\s*(from|import) ({left_out})", re.MULTILINE)
    assert [name for name, text in read_kit_files() if imports.search(text)] == []


def test_compiled_files_and_data_that_lie_in_a_package_stay_out(tmp_path, settings, monkeypatch):
    strays = [
        "_compiled/1/native.py",
        "fast.so",
        "__pycache__/a.pyc",
        ".env",
        "old/secret-key",
        "data/dump.json",
    ]
    for name in ["__init__.py", "rules.toml", *strays]:
        (tmp_path / "sample" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sample" / name).touch()
    settings.HOTEL_DATA = tmp_path / "sample/data"
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(files, "PACKAGES", ["sample"])
    assert list(kit.list_kit_files.__wrapped__()) == ["sample/__init__.py", "sample/rules.toml"]


def test_a_starter_keeps_its_folders_and_dotfiles_but_not_what_was_built_there(tmp_path, monkeypatch):
    kept = [".cargo/config.toml", ".gitignore", "go.sum", "src/main.zig"]
    for name in [*kept, ".env", "target/debug/bot", "Bot.class"]:
        (tmp_path / "sample/starters/new" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sample/starters/new" / name).touch()
    monkeypatch.setattr(files, "find_spec", lambda _: Mock(origin=tmp_path / "sample/__init__.py"))
    monkeypatch.setattr(files, "_STARTERS", "sample/starters/")
    assert list(kit.list_kit_files.__wrapped__()) == [f"sample/starters/new/{name}" for name in kept]


def test_an_old_kits_address_tells_the_new_command(db, client):
    answer = client.get("/kit/hotel_arena-0.2.0+kit.h0000000000.tar.gz")
    assert (answer.status_code, kit.get_install_command() in answer.text) == (404, True)
