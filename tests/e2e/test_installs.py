"""The arena does its job outside the checkout, however it was installed."""

import io
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.e2e.arena import Arena, until

CHECKOUT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(autouse=True)
def no_form_of_the_engine_is_asked_for(monkeypatch):
    monkeypatch.delenv("HOTEL_ENGINE", raising=False)


def run(*words, cwd=None):
    return subprocess.run(
        list(map(str, words)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What git would have of the checkout, were all of it committed."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    ).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """A new virtual environment. The second install into it finds the dependencies there."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def install(environment, requirement):
    run(environment / "pip", "uninstall", "-qy", "hotel-arena")
    run(environment / "pip", "install", "-q", "--no-compile", "-c", CHECKOUT / "constraints.txt", requirement)


def download(arena, path):
    return httpx.get(arena.url + path, trust_env=False, timeout=60).raise_for_status()


def does_its_job(environment, folder, engine):
    with Arena(folder, hotel=environment / "hotel") as arena:
        assert f"the engine runs as {engine}" in arena.hotel("doctor")
        arena.hotel("new", "starter")
        arena.hotel("submit", "starter", "--name", "starter", "--wait", HOTEL_TOKEN=arena.token("ada"))
        assert until(lambda: arena.standing("starter"))["fault_rate"] == 0
        game = arena.get("games/")["results"][0]["id"]
        for route in ("", f"games/{game}/", f"games/{game}/viewer.json", "static/hotel_viewer/viewer.js"):
            download(arena, f"/{route}")
        links = re.findall(r'href="(/kit/hotel_arena[^"]+)"', download(arena, "/kit/").text)
        assert any("manylinux" in link for link in links) == (engine == "machine code")
        with tarfile.open(fileobj=io.BytesIO(download(arena, links[-2]).content)) as source:
            assert any(name.endswith("/hatch_build.py") for name in source.getnames())
        assert not any(str(CHECKOUT) in " ".join(child.cmdline()) for child in arena.running("web"))


def test_installed_from_a_wheel(repository, environment, tmp_path, monkeypatch):
    # Optimising is most of the compiler's work, and the checkout's own engine is tested optimised.
    (compiler := tmp_path / "cc").write_text('#!/bin/sh\nexec cc "$@" -O0\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    # Through the source archive, as a release is made.
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    tracked = run("git", "ls-files", "*/hotel_*", ":!tests", cwd=repository).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        assert {name.partition("/")[2] for name in tracked} - set(archive.namelist()) == set()
    install(environment, wheel)
    does_its_job(environment, tmp_path, "machine code")


def test_installed_from_a_git_url_with_no_compiler(repository, environment, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", str(tmp_path / "no-compiler"))
    install(environment, f"git+{repository.as_uri()}")
    does_its_job(environment, tmp_path, "plain Python")
