"""On PYTHONPATH, this makes our own packages see Windows, without the modules and calls of Unix.

Libraries still see Linux: their own code for Windows cannot run here.
"""

import builtins
import sys

ABSENT_MODULES = {"fcntl", "grp", "pty", "pwd", "pyseccomp", "resource", "termios", "tty"}
ABSENT_NAMES = {
    "os": """chown fchmod fork getegid geteuid getgid getloadavg getpgid getuid killpg mkfifo nice pidfd_open
        memfd_create pipe2 pread sched_getaffinity set_blocking setsid sysconf uname wait4 waitid
        O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_PATH WNOHANG""",
    "signal": "SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGSTOP SIGUSR1 alarm pidfd_send_signal",
    "select": "epoll poll POLLIN",
    "socket": "AF_UNIX",
}
real_import = builtins.__import__


class WindowsModule:
    def __init__(self, module):
        vars(self)["module"] = module

    def __getattr__(self, name):
        if name in ABSENT_NAMES.get(self.module.__name__, "").split():
            raise AttributeError(f"Windows has no {self.module.__name__}.{name}")
        return "win32" if (self.module, name) == (sys, "platform") else getattr(self.module, name)

    def __setattr__(self, name, value):
        setattr(self.module, name, value)


def import_as_on_windows(name, globals=None, locals=None, fromlist=(), level=0):
    ours = not level and (globals or {}).get("__name__", "").startswith("hotel_")
    if ours and name in ABSENT_MODULES:
        raise ModuleNotFoundError(f"Windows has no {name}")
    module = real_import(name, globals, locals, fromlist, level)
    return WindowsModule(module) if ours and name in (*ABSENT_NAMES, "sys") else module


builtins.__import__ = import_as_on_windows
