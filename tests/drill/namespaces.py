"""The drill runs in network, mount and process namespaces of its own, which have no names and no way out.

When it ends, however it ends, the kernel removes every process, interface and mount in them.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

_FOLDER = "DRILL_FOLDER"
_PACKAGES = {"ip": "iproute2", "unshare": "util-linux", "nsenter": "util-linux", "mount": "mount"}
# The first process of a namespace inherits its orphans, and a shell reaps them.
_INIT = ["sh", "-c", '"$@"; exit $?', "drill"]


def is_inside():
    return _FOLDER in os.environ and os.getppid() == 1 and Path("/proc/1/comm").read_text() == "sh\n"


def enter(command):
    """Run the command inside, and give its exit status."""
    if missing := sorted({package for program, package in _PACKAGES.items() if not _find(program)}):
        sys.exit(f"The drill needs more programs. On Debian: apt-get install {' '.join(missing)}")
    unshare = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        unshare += ["--user", "--map-current-user", "--keep-caps"]
    if refusal := subprocess.run([*unshare, "true"], capture_output=True, text=True).stderr:
        sys.exit(f"The drill needs root, or unprivileged user namespaces. {refusal.strip()}")
    with tempfile.TemporaryDirectory(prefix="drill-", ignore_cleanup_errors=True) as folder:
        Path(folder).chmod(0o711)  # Under root, PostgreSQL runs as another user.
        env = os.environ | {_FOLDER: folder, "TMPDIR": folder, "PATH": _path()}
        inside = [*unshare, *_INIT, *command]
        with subprocess.Popen(inside, env=env, stdin=subprocess.PIPE, start_new_session=True) as drill:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: drill.stdin.close())
            return drill.wait()


@contextmanager
def enter_namespaces():
    """Gives the drill's folder. If the process outside is stopped or killed, this one is interrupted."""

    def interrupt_at_end_of_input():
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_at_end_of_input, daemon=True).start()
    folder = Path(os.environ[_FOLDER])
    try:
        yield folder
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _path():
    return f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"


def _find(program):
    return shutil.which(program, path=_path())
