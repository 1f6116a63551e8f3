"""The real pip and real sandboxes, with small wheels that the tests write."""

import os
import subprocess
import zipfile

import pytest

from hotel_contracts.packages import pack
from hotel_engine import HotelError
from hotel_workers.libraries.installer import install_libraries, remove_libraries
from hotel_workers.runtimes import library_sets
from hotel_workers.runtimes.library_sets import (
    find_current,
    get_current_link,
    hold_current,
    list_sdk_libraries,
)
from hotel_workers.trial import build_and_test
from tests.cli.runner import HOTEL, run_hotel
from tests.e2e.arena import until
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import GENEROUS_LIMITS, get_sandbox, write_files

SDK = {library.name: library.version for library in list_sdk_libraries()}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def write_wheel(name, version, files, needs=()):
    info = f"{name}-{version}.dist-info"
    metadata = [
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
        *(f"Requires-Dist: {n}" for n in needs),
    ]
    files = files | {
        f"{info}/METADATA": "\n".join(metadata),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


@pytest.fixture
def install(tmp_path):
    def run(text):
        # As `pip freeze >` saves it in PowerShell.
        (tmp_path / "wanted.txt").write_text(text + "\r\n", encoding="utf-16")
        return install_libraries([tmp_path / "wanted.txt"], print)

    write_wheel("odds", "1.0", {"odds/__init__.py": "SIX = 1 / 6"})
    return run


@pytest.fixture
def try_bot(tmp_path_factory):
    def run(source, files=None, sandboxed=True):
        folder = tmp_path_factory.mktemp("bot")
        bot = write_files(folder / "bot", {"bot.py": f"{source}\n{EAGER}"} | (files or {}))
        package = pack(bot, folder / "bot.zip", GENEROUS_LIMITS)
        return build_and_test(
            package, folder / "out.zip", GENEROUS_LIMITS, get_sandbox() if sandboxed else None
        )

    return run


def list_sets():
    return sorted(get_current_link().parent.glob("set-*"))


def test_a_set_that_is_held_outlives_its_replacement_and_its_removal(install, capfd):
    write_wheel("odds", "2.0", {"odds/__init__.py": ""})
    install("odds==1.0")
    with hold_current() as first:
        install("odds")
        capfd.readouterr()
        assert run_hotel(capfd, "libraries", "list").out.endswith("\nodds==2.0\n")
        assert "Removed: odds." in run_hotel(capfd, "libraries", "remove").err
        assert find_current() is None
        assert list_sets() == [first.folder]
        assert (first.packages / "odds/__init__.py").read_text() == "SIX = 1 / 6"
    remove_libraries()
    assert list_sets() == []


def test_bots_get_the_libraries_under_any_umask_and_keep_the_sdks_own(install, try_bot):
    write_wheel("protobuf", SDK["protobuf"], {"google/protobuf/__init__.py": "raise SystemExit(9)"})
    write_wheel("dice", "1.0", {"google/dice/__init__.py": "SIDES = 6"}, ["protobuf>=4", "odds"])
    umask = os.umask(0o077)
    try:
        found = install("dice")
    finally:
        os.umask(umask)
    assert [(each.name, each.modules) for each in found] == [("dice", ("google.dice",)), ("odds", ("odds",))]
    report = try_bot("import google.dice, odds; print(google.dice.SIDES * odds.SIX)")
    assert (report.trial.faults, report.trial.logs[0].output) == ([], "1.0\n")
    assert report.libraries == {"dice": "1.0", "odds": "1.0"}


def test_no_bad_set_replaces_the_one_on_offer_and_no_setup_script_runs(install, tmp_path):
    install("odds")
    before = list_sets()
    write_files(tmp_path, {"source/setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    write_wheel("sly", "1.0", {"sly.py": ""}, [f"source @ {(tmp_path / 'source').as_uri()}"])
    write_wheel("enum34", "1.0", {"enum/__init__.py": ""})
    write_wheel("grabby", "1.0", {"google/__init__.py": ""})
    write_wheel("broken", "1.0", {"broken.py": "import absent"})
    write_wheel("numpy", "1.0", {"numpy/__init__.py": ""})
    for text, cause in {
        "./source": "Only wheels are installed",
        "sly": "Only wheels are installed",
        "numpy==1.0": f"numpy=={SDK['numpy']}",
        "enum34": "enum34 would replace the module enum",
        "grabby": "grabby would replace the module google",
        "broken": "import broken: ModuleNotFoundError: No module named 'absent'",
        "# nothing": "names no extra library",
    }.items():
        with pytest.raises(HotelError, match=cause):
            install(text)
        assert list_sets() == before == [find_current().folder]
    assert not (tmp_path / "ran").exists()


def test_an_install_that_is_killed_changes_nothing_and_blocks_nothing(install, tmp_path):
    install("odds")
    before = find_current()
    write_wheel("slow", "1.0", {"slow.py": "import time; time.sleep(600)"})
    (tmp_path / "slow.txt").write_text("slow")
    with subprocess.Popen([*HOTEL, "libraries", "install", "slow.txt"]) as command:
        try:
            until(lambda: len(list(tmp_path.glob("cache/*/set-*/inventory.json"))) == 2)
            with pytest.raises(HotelError, match="Another hotel libraries command is running"):
                remove_libraries()
        finally:
            command.kill()
    with hold_current() as current:
        assert current == before
    remove_libraries()
    assert list_sets() == []


def test_a_set_that_an_upgrade_has_outdated_is_not_offered(install, monkeypatch, capfd):
    write_wheel("numpy", SDK["numpy"], {"numpy/__init__.py": ""})
    write_wheel("picky", "1.0", {"picky.py": ""}, ["numpy<90"])
    install("picky")
    upgraded = (library_sets.Library("numpy", "90.0", is_extra=False),)
    monkeypatch.setattr(library_sets, "list_sdk_libraries", lambda: upgraded)
    library_sets._find_mismatch.cache_clear()
    with hold_current() as current:
        assert current is None
    assert "they need numpy<90, and the arena now has 90.0" in run_hotel(capfd, "libraries", "list").err


def test_the_advice_on_a_missing_module_names_its_cause(install, try_bot):
    write_wheel("plots", "1.0", {"plots/__init__.py": "def draw(): import canvas"})
    install("odds\nplots")
    for source, files, sandboxed, advice in [
        ("import sklearn", {}, True, "no library scikit-learn, and installs nothing from requirements.txt"),
        ("import torch", {}, True, "it has numpy, odds, plots."),
        ("import odds.old", {}, True, "odds 1.0 has no module odds.old"),
        ("import plots; plots.draw()", {}, True, "plots needs canvas."),
        ("import helper", {"lib/Helper.py": ""}, True, "The bot has lib/Helper.py"),
        ("import helper", {}, True, "If helper is your own module, it was left out."),
        ("import winreg", {}, True, "winreg is not part of Python 3."),
        ("import xgboost", {}, False, "Install it here: pip install xgboost"),
    ]:
        assert advice in try_bot(source, files, sandboxed).trial.faults[0].detail


def test_hotel_check_compares_requirements_with_this_machines_sandbox(install, tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("HOTEL_URL", raising=False)
    install("odds")
    write_files(tmp_path / "bot", {"bot.py": "import odds\n" + EAGER, "requirements.txt": "odds>1\ntorch"})
    result = run_hotel(capfd, "check", "bot")
    assert result.status == 0
    assert "This machine's sandbox does not have these requirements: torch." in result.out
    assert "odds 1.0, not >1" in result.out
