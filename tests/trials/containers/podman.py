"""A Podman that shares nothing with the machine's, and answers Docker's API on a socket."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.e2e.arena import until
from tests.trials.containers.isolation import run

_STATE = Path("/run/trial")


class Podman:
    """Its images are kept in `cache`. Its containers, networks and volumes are in `folder`."""

    def __init__(self, cache, folder):
        self.folder = folder
        for name in ("volumes", "networks", "state", "tmp"):
            (folder / name).mkdir()
        _STATE.mkdir()
        # Podman has no setting for where it notes the layers that it has seen.
        Path("/var/lib/containers").mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "tmpfs", "/var/lib/containers")
        # Its list of containers is always beside the images.
        (cache / "storage" / "libpod").mkdir(parents=True, exist_ok=True)
        run("mount", "--bind", folder / "state", cache / "storage" / "libpod")
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver = "overlay"\ngraphroot = "{cache}/storage"\nrunroot = "{_STATE}/storage"\n'
        )
        (folder / "registries.conf").write_text('unqualified-search-registries = ["docker.io"]\n')
        (folder / "containers.conf").write_text(f"""
            [containers]
            default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
            log_driver = "k8s-file"
            [network]
            network_backend = "netavark"
            network_config_dir = "{folder}/networks"
            [engine]
            runtime = "runc"
            cgroup_manager = "cgroupfs"
            events_logger = "file"
            volume_path = "{folder}/volumes"
            tmp_dir = "{_STATE}/libpod"
        """)
        os.environ.update(
            CONTAINERS_CONF=f"{folder}/containers.conf",
            CONTAINERS_STORAGE_CONF=f"{folder}/storage.conf",
            CONTAINERS_REGISTRIES_CONF=f"{folder}/registries.conf",
            DOCKER_CONFIG=f"{folder}/docker",
            DOCKER_HOST=f"unix://{_STATE}/podman.sock",
            DOCKER_BUILDKIT="0",
            TMPDIR=f"{folder}/tmp",
        )
        self("rm", "--force", *self("ps", "--all", "--external", "--quiet").split() or ["--all"])

    def __call__(self, *words):
        return run("podman", *words)

    def has(self, image):
        return subprocess.run(["podman", "image", "exists", image]).returncode == 0

    @contextmanager
    def serve(self):
        with (self.folder / "podman.log").open("a") as log:
            command = ["podman", "system", "service", "--time=0", os.environ["DOCKER_HOST"]]
            service = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        stop = threading.Event()
        threading.Thread(target=self._run_health_checks, args=[stop], daemon=True).start()
        try:
            until((_STATE / "podman.sock").exists)
            yield
        finally:
            stop.set()
            self("rm", "--all", "--force", "--time=0")
            service.terminate()
            service.wait()

    def _run_health_checks(self, stop):
        """Podman leaves them to systemd's timers, which the trial does not have."""
        with httpx.Client(transport=httpx.HTTPTransport(uds=str(_STATE / "podman.sock"))) as api:
            while not stop.wait(2):
                with suppress(httpx.TransportError):
                    starting = {"filters": '{"health": ["starting", "unhealthy"]}'}
                    for each in api.get(
                        "http://podman/v4.0.0/libpod/containers/json", params=starting
                    ).json():
                        api.get(f"http://podman/v4.0.0/libpod/containers/{each['Id']}/healthcheck")

    def translate(self, option, project_folder):
        """Return the security options that do in Podman what this one does in Docker."""
        kind, _, value = option.partition("=")
        if kind == "seccomp" and value != "unconfined":
            # Compose sends the file's content, which Podman takes for a file's name.
            (self.folder / "profile.json").write_text("1")
            shutil.copy(project_folder / value, self.folder / "1")
            return [f"seccomp={self.folder}/profile.json"]
        # The trial loads no AppArmor profile into the machine's kernel.
        return {"systempaths": ["unmask=ALL"], "apparmor": ["apparmor=unconfined"]}.get(kind, [option])
