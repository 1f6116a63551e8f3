"""The images that the trial needs before it builds deploy/Dockerfile. None comes from a registry."""

import ssl
from pathlib import Path

from tests.trials.containers.isolation import run, step

HERE = Path(__file__).parent
STAND_INS = {
    "python-slim": "docker.io/library/python:3.11-slim-bookworm",
    "python": "docker.io/library/python:3.11-bookworm",
    "caddy": "docker.io/library/caddy:2",
    "redis": "docker.io/library/redis:7",
    "postgres": "docker.io/library/postgres:15",
}
_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
_SOURCES = [
    "deb http://deb.debian.org/debian bookworm main",
    "deb http://deb.debian.org/debian-security bookworm-security main",
]


def build(podman, dockerfile, target, tag, context):
    options = ["--layers", "--format=docker", "--network=host", "--pull=never"]
    podman("build", *options, f"--file={dockerfile}", f"--target={target}", f"--tag={tag}", context)


def build_stand_in(podman, target, tag):
    build(podman, HERE / "stand-ins.Dockerfile", target, tag, HERE)


def make_stand_ins(podman):
    if not podman.has("localhost/debian"):
        with step("Making a Debian image"):
            _make_debian(podman)
    with step("Making stand-ins for Docker Hub's images"):
        for target, tag in STAND_INS.items():
            build_stand_in(podman, target, tag)


def _make_debian(podman):
    """It trusts the certificates that this machine trusts, and fetches packages as this machine does."""
    archive, apt_options = podman.folder / "debian.tar", podman.folder / "apt.conf"
    shared = ["Acquire::http", "Acquire::https", "Acquire::Check-Valid-Until", "Acquire::Check-Date"]
    apt_options.write_text(run("apt-config", "dump", "--no-empty", *shared))
    trusted = Path(ssl.get_default_verify_paths().cafile or _BUNDLE).resolve()
    run(
        *("mmdebstrap", "--variant=apt", "--include=ca-certificates,netbase,tzdata,passwd,python3-venv"),
        f"--aptopt={apt_options}",
        *("--dpkgopt=force-unsafe-io", "--dpkgopt=path-exclude=/usr/share/man/man*/*"),
        f"--customize-hook=upload {trusted} /trusted.crt",
        *("bookworm", archive, *_SOURCES),
    )
    settings = ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"]
    settings += [
        "PIP_CERT=/trusted.crt",
        "NODE_EXTRA_CA_CERTS=/trusted.crt",
        "DEBIAN_FRONTEND=noninteractive",
    ]
    podman("import", *(f"--change=ENV {each}" for each in settings), archive, "localhost/debian")
    archive.unlink()
