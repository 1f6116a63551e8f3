"""Follows docs/systemd.md in a fresh Debian, until a Python and a JavaScript bot are ranked."""

import json
import subprocess

from tests.docs.pages import ROOT
from tests.trials.debian import copy_checkout, fresh_debian, read_recipe, say
from tests.trials.guest import boot, find_free_port, wait_for
from tests.trials.visitor import Visitor

_CLONE = "/root/hotel-arena"
_NPM_LOCK = ROOT / "workers/hotel_workers/runtimes/kits/node/package-lock.json"
_REGISTRY_PORT = 4873
_AUTHORITY = "/var/lib/caddy/.local/share/caddy/pki/authorities/local/root.crt"
_UNITS = "hotel-web hotel-scheduler hotel-worker"
_LANGUAGES = ("python", "javascript")


def main():
    install, configure = read_recipe()
    port = find_free_port()
    with fresh_debian(__doc__) as debian:
        copy_checkout(debian.path(_CLONE))
        for command in install:
            debian.run(command, _CLONE)
        mirror_npm_packages(debian)
        with boot(debian, port) as guest:
            guest.run(f"systemd-run python3 -m http.server -b 127.0.0.1 -d /srv/npm {_REGISTRY_PORT}")
            guest.run(f"cd {_CLONE}")
            for command in configure:
                guest.run(command.replace("=arena.example", f"=localhost:{port}"))
            rank_bots(guest, port, debian.tree.parent)
            check_services(guest)
    say("Passed.")


def mirror_npm_packages(debian):
    """Make the files of a registry that has only the pinned packages."""
    folder, url = debian.path("/srv/npm"), f"http://127.0.0.1:{_REGISTRY_PORT}"
    folder.mkdir()
    pins = json.loads(_NPM_LOCK.read_text())["packages"]
    specs = [f"{path.rpartition('node_modules/')[2]}@{pin['version']}" for path, pin in pins.items() if path]
    versions = {}
    for packed in json.loads(subprocess.check_output(["npm", "pack", "--json", *specs], cwd=folder)):
        name, version = packed["name"], packed["version"]
        dist = {"tarball": f"{url}/{packed['filename']}", "integrity": packed["integrity"]}
        versions.setdefault(name, {})[version] = {"name": name, "version": version, "dist": dist}
        debian.write(f"/srv/npm/{name}", json.dumps({"name": name, "versions": versions[name]}))
    debian.write("/etc/npmrc", f"registry={url}/\nupdate-notifier=false\n")


def rank_bots(guest, port, folder):
    tokens = {language: guest.run(f"hotelctl admin token {language}", show=False) for language in _LANGUAGES}
    (folder / "authority.pem").write_text(guest.run(f"cat {_AUTHORITY}", show=False))
    visitor = Visitor(f"https://localhost:{port}", folder, folder / "authority.pem")
    wait_for("the site", visitor.is_served)
    for language, token in tokens.items():
        visitor.hotel("new", language, "--language", language)
        visitor.hotel("submit", language, "--name", language, "--wait", token=token)
    wait_for("both bots to be ranked", lambda: set(_LANGUAGES) <= set(visitor.list_ranked()))
    visitor.hotel("standings")
    assert {row["fault_rate"] for row in visitor.list_ranked().values()} == {0}


def check_services(guest):
    assert guest.run(f"systemctl show --value -p NRestarts {_UNITS}").split() == ["0", "0", "0"]
    guest.run(f"systemctl is-active {_UNITS}")
    worker = "/sys/fs/cgroup/system.slice/hotel-worker.service"
    assert guest.run(f"cat {worker}/cgroup.subtree_control") == "cpu memory pids"
    query = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'hotel'"
    assert guest.run(f'echo "{query}" | runuser -l postgres -c "psql -At"') == "t"
    guest.run(f"systemctl stop {_UNITS}")
    assert set(guest.run(f"systemctl show --value -p Result {_UNITS}").split()) == {"success"}
    assert "Traceback" not in guest.run("journalctl -u 'hotel-*' -o cat", show=False)


if __name__ == "__main__":
    main()
