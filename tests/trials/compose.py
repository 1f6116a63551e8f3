"""Builds deploy/Dockerfile, and follows the Compose recipes of docs/deploy.md with Podman as the engine.

The images are built first, with the machine's network. The arena then runs in a network with no way out.
"""

import argparse
import errno
import random
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import httpx

from tests.docs.pages import ROOT
from tests.e2e.arena import HOTEL, until
from tests.trials.containers import images, isolation
from tests.trials.containers.isolation import run, step
from tests.trials.containers.podman import Podman
from tests.trials.containers.stack import PATIENCE, Stack, make_network
from tests.trials.debian import copy_checkout

RELEASE = "53129f9"
RELEASED_BOT = ROOT / "tests/releases/0.1.0/bot.zip"
LANGUAGES = ("javascript", "typescript", "cpp", "java", "rust", "go")
_DEBIAN = "apt-get install podman runc netavark aardvark-dns catatonit iptables iproute2 mmdebstrap openssl"
_PROGRAMS = ("podman", "runc", "/usr/lib/podman/aardvark-dns", "catatonit", "iptables", "ip", "mmdebstrap")
_COMPOSE = "docker-compose, for example conda-forge's 2.29"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the images here, and reuse them")
    parser.add_argument("--only", choices=["images", *SCENARIOS], help="after the images, try only this")
    options = parser.parse_args()
    isolation.require(dict.fromkeys(_PROGRAMS, _DEBIAN) | {"docker-compose": _COMPOSE})
    if folder := isolation.get_folder():
        return work_inside(folder, *isolation.get_arguments())
    # The images need 8 GB, and /tmp may be in memory.
    with tempfile.TemporaryDirectory(prefix="hotel-trial-", dir="/var/tmp") as scratch:
        # Both parts must see the same source, or the second would need the network to build it.
        copy_checkout(Path(scratch, "checkout"))
        cache = (options.cache or Path(scratch, "cache")).resolve()
        for part in dict.fromkeys(["images", *([options.only] if options.only else SCENARIOS)]):
            if status := isolation.enter(
                part, cache, Path(scratch, "checkout"), own_network=part != "images"
            ):
                return status
    print("The trial passed.")
    return 0


def work_inside(folder, part, cache, checkout):
    isolation.hide_the_machine()
    podman = Podman(Path(cache), folder)
    if part == "images":
        return build_images(podman, Path(checkout))
    make_network(folder)
    for name in podman("images", "--format={{.Repository}}:{{.Tag}}").split():
        if "/hotel-" in name:  # Compose named it in an earlier trial.
            podman("untag", name, name)
    with podman.serve():
        return SCENARIOS[part](podman, Path(checkout))


def check_out_release(folder):
    folder.mkdir()
    run("git", "-c", f"safe.directory={ROOT}", "archive", f"--output={folder}.tar", RELEASE, cwd=ROOT)
    run("tar", "-xf", f"{folder}.tar", "-C", folder)
    return folder


def build_images(podman, checkout):
    images.make_stand_ins(podman)
    for target in ("platform", "worker"):
        with step(f"Building the {target}'s image"):
            images.build(podman, checkout / "deploy/Dockerfile", target, f"localhost/{target}", checkout)
    with step("Building the release's images"):
        release = check_out_release(podman.folder / "release")
        images.build(
            podman, release / "deploy/Dockerfile", "platform", "localhost/released-platform", release
        )
        images.build_stand_in(podman, "released-worker", "localhost/released-worker")


def try_a_new_arena(podman, checkout):
    with Stack(podman, shutil.copytree(checkout, podman.folder / "clone")).running() as stack:
        with step("Starting a new arena"):
            said = stack.follow("Starting")
            visitor = stack.visit()
        with step("Signing up, and ranking an upload of 2 MiB through TLS"):
            sign_up(stack, re.search(r"https://\S+/signup/\S+", said)[0])
            token = stack.admin("token", "ada")
            upload(podman, visitor, token, "python", padding=2 << 20)
            wait_for_games(visitor, "python")
            assert {match["deals"] for match in visitor.list_matches("done")} == {1}, "arena.env is ignored."
        with step("Checking the worker's container, and the monitors' routes"):
            check_the_worker(stack)
            until(lambda: stack.open_browser().get("/readyz").is_success, PATIENCE)
            assert "hotel_workers 1.0" in scrape(stack)
        with step("Adding a worker"):
            stack.follow("More workers")
            stack.visit()
            played = r'hotel_attempts_total{kind="match",outcome="done",worker="(\w+)"}'
            wait_for(lambda: len(re.findall(played, scrape(stack))) >= 2)
        with step("Building a bot in each other language"):
            for language in LANGUAGES:
                upload(podman, visitor, token, language)
        with step("Backing up, losing everything and restoring"):
            stack.compose("stop", "worker")
            before = visitor.list_matches("done")
            stack.follow("Backing up")
            stack.compose("down", "--volumes")
            stack.follow("Restoring")
            check_that_it_goes_on(podman, stack, token, before)


def try_an_upgrade(podman, checkout):
    clone = check_out_release(podman.folder / "clone")
    # `platform` stands for the image of an earlier build, which the upgrade must replace.
    for service in ("web", "scheduler", "admin", "platform", "worker"):
        image = "released-worker" if service == "worker" else "released-platform"
        podman("tag", f"localhost/{image}", f"docker.io/library/hotel-{service}")
    with Stack(podman, clone).running() as stack:
        with step("Ranking an upload on the release"):
            stack.follow("Docker Compose")
            visitor = stack.visit()
            token = stack.admin("token", "ada")
            visitor.hotel("submit", str(RELEASED_BOT), "--name", "python", "--wait", token=token)
            wait_for_games(visitor, "python")
            before = visitor.list_matches("done")
        with step("Upgrading"):
            pull(clone, checkout)
            stack.adapt_to_podman()
            stack.follow("Upgrading")
            services = ("web", "scheduler", "worker")
            versions = {
                stack.compose("run", "--rm", "--no-deps", "--entrypoint=hotel", "admin", "--version").strip(),
                *(stack.compose("exec", "-T", each, "hotel", "--version").strip() for each in services),
            }
            assert versions == {run(HOTEL, "--version").strip()}, versions
            check_that_it_goes_on(podman, stack, token, before)


def pull(clone, checkout):
    """Replace the release's files, and keep the operator's."""
    for path in list(clone.rglob("*")):
        if path.is_file() and not path.name.endswith(".env"):
            path.unlink()
    shutil.copytree(checkout, clone, dirs_exist_ok=True)


def wait_for(probe):
    until(lambda: probe() or time.sleep(1), PATIENCE)


def sign_up(stack, link):
    with stack.open_browser() as browser:
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get(link).text)
        browser.post(link, data=dict(hidden) | {"username": "operator", "password": "three-long-words"})
        assert browser.get("/organise/operations/").status_code == 200


def upload(podman, visitor, token, language, name=None, padding=0):
    name = name or language
    visitor.hotel("new", name, "--language", language)
    (podman.folder / name / "weights.bin").write_bytes(random.randbytes(padding))
    visitor.hotel("submit", name, "--name", name, "--wait", token=token)


def wait_for_games(visitor, name, more_than=0):
    wait_for(lambda: visitor.list_ranked().get(name, {"games": 0})["games"] > more_than)


def check_that_it_goes_on(podman, stack, token, matches_before):
    """Results and tokens are kept, the stored bot plays again, and a new one is ranked."""
    visitor = stack.visit()
    assert matches_before
    for match in matches_before:
        assert visitor.get(f"matches/{match['id']}/")["status"] == "done"
    games = visitor.list_ranked()["python"]["games"]
    upload(podman, visitor, token, "python", name="second")
    # An author has one place on the ladder.
    upload(podman, visitor, stack.admin("token", "grace"), "python", name="later")
    wait_for_games(visitor, "later")
    wait_for_games(visitor, "python", more_than=games)


def scrape(stack):
    """Call the container by its address, as Prometheus does."""
    address = stack.inspect("web", '{{(index .NetworkSettings.Networks "hotel_front").IPAddress}}')[0]
    headers = {"Authorization": f"Bearer {stack.get_secret('HOTEL_METRICS_TOKEN')}"}
    return httpx.get(f"http://{address}:8000/metrics", headers=headers, timeout=60).raise_for_status().text


def check_the_worker(stack):
    def inside(script):
        return stack.compose("exec", "-T", "worker", "sh", "-c", script)

    print(doctor := inside("hotel doctor"))
    assert not re.search(r"^  no ", doctor.partition("Services")[2], re.MULTILINE)
    assert "scikit-learn==" in inside("hotel libraries list")
    compiled = inside("python -Bv -c 'import hotel_bot.client, hotel_workers.worker.service' 2>&1")
    assert ".pyc'" in compiled
    assert not re.findall(r"code object from \S+\.py$", compiled, re.MULTILINE), "Some bytecode is missing."
    # Podman's own profile allows this call.
    call = "import ctypes as c; c.CDLL(None, use_errno=True).setns(-1, 0); print(c.get_errno())"
    assert int(inside(f"python -c '{call}'")) == errno.ENOSYS, "The seccomp profile does not apply."


SCENARIOS = {"new": try_a_new_arena, "upgrade": try_an_upgrade}

if __name__ == "__main__":
    sys.exit(main())
