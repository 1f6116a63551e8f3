"""The seccomp filter: an allow-list of system calls. Any other call fails as if it did not exist."""

import errno
import functools
import mmap
import socket
from typing import Any, Final

from hotel_workers.launching import LaunchError
from hotel_workers.sandbox.libc import open_memory_file

_FILES: Final = """
    access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2
    fadvise64 fallocate fchdir fchmod fchmodat fchmodat2 fchown fchownat fdatasync fgetxattr flistxattr
    flock fstat fstatfs fsync ftruncate futimesat getcwd getdents getdents64 getxattr ioctl lchown lgetxattr
    link linkat listxattr llistxattr lseek lstat mkdir mkdirat mknod mknodat newfstatat open openat pipe pipe2
    pread64 preadv preadv2 pwrite64 pwritev pwritev2 read readlink readlinkat readv rename renameat renameat2
    rmdir sendfile stat statfs statx symlink symlinkat truncate umask unlink unlinkat utime utimensat utimes
    write writev
"""
_MEMORY: Final = "brk get_mempolicy madvise membarrier mlock mprotect mremap msync munlock munmap"
_WAITING: Final = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl epoll_pwait
    epoll_pwait2 epoll_wait eventfd eventfd2 futex getitimer gettimeofday nanosleep pause poll ppoll pselect6
    restart_syscall select setitimer time timer_create timer_delete timer_getoverrun timer_gettime
    timer_settime timerfd_create timerfd_gettime timerfd_settime
"""
_SIGNALS: Final = """
    kill pidfd_open pidfd_send_signal rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo rt_sigreturn
    rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sigaltstack signalfd signalfd4 tgkill tkill
"""
_PROCESS: Final = """
    arch_prctl capget execve execveat exit exit_group getcpu getegid geteuid getgid getgroups getpgid getpgrp
    getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid gettid getuid prctl
    prlimit64 rseq sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr
    sched_getparam sched_getscheduler sched_setaffinity sched_yield set_robust_list set_tid_address setgid
    setpgid setpriority setresgid setresuid setrlimit setsid setuid sysinfo times uname wait4 waitid
"""
_SOCKETS: Final = """
    accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg recvmsg sendmmsg
    sendmsg sendto setsockopt shutdown
"""

_F_SETLEASE: Final = 1024
# These duplicate a descriptor, or get and set a pipe's size or a file's seals.
_HARMLESS_LINUX_FCNTLS: Final = range(1030, 1035)
_CLONE_THREAD: Final = 0x0001_0000
_CLONE_ANY_NAMESPACE: Final = 0x7E02_0000


@functools.cache
def compile_filter(*, allow_fork: bool, has_cgroup: bool) -> bytes:
    """Return the filter as a BPF program.

    Without `allow_fork`, only threads can be started. Without a cgroup to count memory, the filter refuses
    the kinds of shared memory that polling would miss.
    """
    seccomp = _import_pyseccomp()
    # ENOSYS makes libraries fall back, for example to clone from clone3, whose flags no filter can read.
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    def allow(names: str, *conditions: object) -> None:
        for name in names.split():
            # The number is negative if this processor or this libseccomp does not have the call.
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
                rules.add_rule(seccomp.ALLOW, number, *conditions)

    allow(_FILES + _MEMORY + _WAITING + _SIGNALS + _PROCESS + _SOCKETS)
    # A lease on a library that all bots share would stall an opponent that opens it.
    allow("fcntl", seccomp.Arg(1, seccomp.LT, _F_SETLEASE))
    for command in _HARMLESS_LINUX_FCNTLS:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # Some families, such as vsock, reach past a network namespace.
    allow("socket socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX))
    if allow_fork:
        allow("fork vfork")
        allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_ANY_NAMESPACE, 0))
    else:
        allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_ANY_NAMESPACE | _CLONE_THREAD, _CLONE_THREAD))
    if has_cgroup:
        allow("mmap memfd_create")
    else:
        allow("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, mmap.MAP_SHARED, 0))
        allow("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, mmap.MAP_ANONYMOUS, 0))

    with open_memory_file() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.readall()


def _import_pyseccomp() -> Any:
    try:
        import pyseccomp
    except (ImportError, OSError, RuntimeError) as error:
        raise LaunchError(
            f"The sandbox needs libseccomp ({error}). Install it: sudo apt install libseccomp2"
        ) from None
    return pyseccomp
