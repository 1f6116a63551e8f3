"""A Compose project, and the operator who follows docs/deploy.md to run it."""

import os
import re
import ssl
import subprocess
from contextlib import contextmanager

import httpx
import yaml

from tests.e2e.arena import until
from tests.trials.containers.isolation import run
from tests.trials.containers.recipes import read_recipe
from tests.trials.visitor import Visitor

# For this name, Caddy uses a certificate authority of its own.
DOMAIN = "arena.localhost"
URL = f"https://{DOMAIN}"
PATIENCE = 900
# The program docker-compose is what `docker compose` runs.
_DOCKER = 'docker() { [ "$1" = compose ] && shift && docker-compose "$@"; }\n'


class Stack:
    def __init__(self, podman, checkout):
        self._podman, self._checkout, self.folder = podman, checkout, checkout / "deploy"
        self._authority = podman.folder / "authority.crt"
        (self.folder / "arena.env").write_text("HOTEL_DEALS=1\nHOTEL_LIMIT_STARTUP_SECONDS=60\n")
        self.adapt_to_podman()

    def adapt_to_podman(self):
        """This file, which Compose reads by itself, holds all that differs from a start under Docker."""
        services = yaml.safe_load((self.folder / "compose.yaml").read_text())["services"]
        options = services["worker"]["security_opt"]
        translated = [new for option in options for new in self._podman.translate(option, self.folder)]
        lines = [f"  {name}:\n    logging: {{driver: json-file}}\n" for name in services if name != "worker"]
        lines += [
            f"  worker:\n    logging: {{driver: json-file}}\n    security_opt: !override {translated}\n"
        ]
        (self.folder / "compose.override.yaml").write_text("".join(["services:\n", *lines]))

    def follow(self, heading, block=0):
        script = read_recipe(self._checkout, heading)[block].replace("arena.example", DOMAIN)
        folder = self._checkout if script.startswith("cd deploy") else self.folder
        return run("bash", "-ec", _DOCKER + script, cwd=folder, timeout=2 * PATIENCE)

    def compose(self, *words):
        return run("docker-compose", *words, cwd=self.folder, timeout=2 * PATIENCE)

    def admin(self, *words):
        return self.compose("run", "--rm", "--no-deps", "-T", "admin", *words).strip()

    def inspect(self, service, template):
        return self._podman(
            "inspect", f"--format={template}", *self.compose("ps", "-q", service).split()
        ).split()

    def get_secret(self, name):
        return re.search(rf"{name}=(.*)", (self.folder / ".env").read_text())[1]

    def visit(self):
        """Wait for the site, and return a visitor who trusts only Caddy's authority."""
        copy = ["docker-compose", "cp", "caddy:/data/caddy/pki/authorities/local/root.crt", self._authority]
        until(lambda: subprocess.run(copy, cwd=self.folder, capture_output=True).returncode == 0, PATIENCE)
        visitor = Visitor(URL, self._podman.folder, self._authority)
        until(visitor.is_served, PATIENCE)
        return visitor

    def open_browser(self):
        tls = ssl.create_default_context(cafile=self._authority)
        return httpx.Client(
            base_url=URL, verify=tls, trust_env=False, timeout=PATIENCE, headers={"Origin": URL}
        )

    @contextmanager
    def running(self):
        """In the end, remove its containers and its data. After a failure, first show its logs."""
        try:
            yield self
        except BaseException:
            subprocess.run(["docker-compose", "logs", "--tail=30"], cwd=self.folder, stdin=subprocess.DEVNULL)
            raise
        self.compose("down", "--volumes")


def make_network(folder):
    """Inside a new network namespace, give the arena's name to the loopback interface."""
    run("ip", "link", "set", "lo", "up")
    for name, text in (
        ("hosts", f"127.0.0.1 localhost {DOMAIN}\n"),
        ("resolv.conf", "nameserver 127.0.0.1\n"),
    ):
        (folder / name).write_text(text)
        run("mount", "--bind", folder / name, f"/etc/{name}")
    for name in [name for name in os.environ if re.fullmatch(r"(?i)\w+_proxy|(HOTEL|COMPOSE)_\w+", name)]:
        del os.environ[name]
