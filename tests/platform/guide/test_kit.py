import html
import json
import os
import re
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from hotel_platform.guide import kit

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[3]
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


def test_the_command_on_the_site_installs_a_kit_that_plays(
    committed_arena, live_server, settings, client, tmp_path
):
    settings.HOTEL_URL = live_server.url
    command = html.unescape(
        re.search(r'id="install" data-copy>(.*?)<', client.get("/guide/").text)[1]
    ).split()
    venv.create(tmp_path / "venv", symlinks=True)
    programs, (packages,) = tmp_path / "venv/bin", (tmp_path / "venv").glob("lib/*/site-packages")
    link_distributions(kit.DEPENDENCIES, packages, set())
    assert not (packages / "django").exists()

    def run(*words):
        clean = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PIP_CONFIG_FILE": os.devnull}
        done = subprocess.run(words, cwd=tmp_path, env=clean, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        programs / "python",
        *command[1:],
        "--no-index",
        "--no-compile",
    )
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


def test_the_kit_has_every_file_of_its_packages_but_the_operators():
    listed = subprocess.run(["git", "ls-files"], cwd=CHECKOUT, capture_output=True, text=True, check=True)
    tracked = {name.partition("/")[2] for name in listed.stdout.splitlines() if not name.startswith("tests/")}
    expected = {name for name in tracked if name.partition("/")[0] in kit.PACKAGES}
    assert {name for name in expected if not name.startswith(kit.EXCLUDED_PREFIXES)} - set(
        kit.list_kit_files()
    ) == set()


@pytest.mark.parametrize("prefix", kit.EXCLUDED_PREFIXES)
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
        path.removesuffix(".py").strip("/").replace("/", r"\.") for path in kit.EXCLUDED_PREFIXES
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
    monkeypatch.setattr(kit, "PACKAGES", ["sample"])
    assert list(kit.list_kit_files.__wrapped__()) == ["sample/__init__.py", "sample/rules.toml"]


def test_an_old_kits_address_tells_the_new_command(db, client):
    answer = client.get("/kit/hotel_arena-0.0.1-py3-none-any.whl")
    assert (answer.status_code, kit.get_install_command() in answer.text) == (404, True)
