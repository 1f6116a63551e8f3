"""Runs pip, but lets it start no other program:  python wheels_only.py install ...

--only-binary does not stop pip from building a requirement that is a URL or a folder, or one that follows
--no-binary in a file. Every build runs in a new process, so refusing processes refuses them all.
"""

import errno
import runpy
import sys

REFUSAL = "only wheels are installed"


def _refuse_processes(event: str, arguments: object) -> None:
    if event == "subprocess.Popen":
        raise PermissionError(errno.EPERM, REFUSAL)


if __name__ == "__main__":
    sys.addaudithook(_refuse_processes)
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
