"""The sandbox's interface for the referee and for builds."""

import contextlib
import io
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Self

from hotel_contracts.limits import Limits
from hotel_workers.launching import BotProcess, Command, LaunchError, Mount, Pipes
from hotel_workers.sandbox import bubblewrap
from hotel_workers.sandbox.advice import explain_failure
from hotel_workers.sandbox.cgroups import Cgroup
from hotel_workers.sandbox.guards import describe_guards
from hotel_workers.sandbox.handshake import Handshake, SetupError, open_pipe
from hotel_workers.sandbox.hierarchies import Hierarchy, NoCgroupsError, claim_hierarchies, find_hierarchies
from hotel_workers.sandbox.meters import Meter, ProcessMeter, ProcessTreeMeter
from hotel_workers.sandbox.mounts import BOT_FOLDER, REFEREE_SOCKET, MountTable
from hotel_workers.sandbox.process import SandboxedProcess
from hotel_workers.sandbox.quota import Quota
from hotel_workers.sandbox.seccomp import compile_filter
from hotel_workers.sandbox.uid import ensure_world_readable, pick_uid
from hotel_workers.sandbox.wait import RunResult, wait
from hotel_workers.sandbox.watchdog import Watchdog


class Sandbox:
    """A `Launcher` that runs each command in a new sandbox. Create one with `open`."""

    sandboxed = True

    def __init__(
        self, hidden: Sequence[Path], hierarchies: Sequence[Hierarchy], why_no_cgroups: str = ""
    ) -> None:
        self._programs = bubblewrap.Programs.find()
        self._hidden = tuple({path.resolve() for path in hidden})
        self._hierarchies = hierarchies
        self._as_root = os.geteuid() == 0
        self.guards = describe_guards(hierarchies, why_no_cgroups, as_root=self._as_root)

    @property
    def warning(self) -> str:
        """What an operator should be told if bots get no cgroups. Otherwise it is empty."""
        if self._hierarchies:
            return ""
        fix = next(guard.fix for guard in self.guards if guard.fix)
        return (
            "Bots run without cgroups. They are still isolated, but their memory is only polled and they "
            f"cannot start processes, which is not enough for a public arena. {fix}"
        )

    @classmethod
    def open(cls, *, hidden: Sequence[Path] = ()) -> Self:
        """Return the strongest sandbox that works here, or raise a `LaunchError` that says how to get one.

        Nothing at a `hidden` path is visible inside, even under a mounted folder. A command's own folder,
        socket and mounts may be under a hidden path.
        """
        if sys.platform != "linux":
            raise LaunchError("The sandbox needs Linux. Use WSL2 on Windows, or a virtual machine on macOS.")
        try:
            return cls(hidden, claim_hierarchies(find_hierarchies()))._self_test()
        except (NoCgroupsError, _CgroupSetupError) as error:
            return cls(hidden, (), str(error))._self_test()

    def _self_test(self) -> Self:
        with _as_launch_error(), tempfile.TemporaryDirectory() as private:
            folder = Path(private, "bot")
            folder.mkdir()
            try:
                with closing(self._launch(Command(("true",), folder), Quota.for_bot(Limits()))) as process:
                    if process.wait() != 0:
                        raise SetupError(process.read_output().decode(errors="replace").strip())
            except SetupError as error:
                raise LaunchError(explain_failure(str(error))) from None
        return self

    def start(
        self, command: Command, referee: Path | str | None, limits: Limits, pipes: Pipes | None = None
    ) -> BotProcess:
        """Start a bot that can reach the Unix socket `referee` and its `pipes`, and nothing else."""
        socket = None if referee is None else Path(referee)
        if socket and not socket.is_socket():
            raise LaunchError(
                f"A sandboxed bot needs a Unix socket to its referee, and {referee} is not one."
            )
        stdin, stdout = (pipes.stdin, pipes.stdout) if pipes else (None, None)
        with _as_launch_error():
            return self._launch(command, Quota.for_bot(limits), referee=socket, stdin=stdin, stdout=stdout)

    def run(self, command: Command, limits: Limits, output: IO[bytes], max_output_bytes: int) -> RunResult:
        """Run a build, copying its standard output to `output`. It is killed if it writes too much there."""
        with _as_launch_error(), contextlib.ExitStack() as stack:
            pipe, stdout = open_pipe(stack)
            with closing(self._launch(command, Quota.for_build(limits), stdout=stdout)) as process:
                return wait(process, pipe.fileno(), output, max_output_bytes, limits)

    def _launch(
        self,
        command: Command,
        quota: Quota,
        *,
        referee: Path | None = None,
        stdin: io.FileIO | None = None,
        stdout: io.FileIO | None = None,
    ) -> SandboxedProcess:
        has_cgroup = bool(self._hierarchies)
        allow_fork = has_cgroup or quota.needs_fork
        with contextlib.ExitStack() as stack:
            cgroup = stack.enter_context(closing(self._create_cgroup(quota))) if has_cgroup else None
            handshake = Handshake(compile_filter(allow_fork=allow_fork, has_cgroup=has_cgroup), stack)
            stdout = stdout or handshake.child_log

            folder = ensure_world_readable(command.folder, stack) if self._as_root else command.folder
            mounts = MountTable(self._hidden, as_root=self._as_root)
            mounts.add_system(quota.scratch_bytes, has_cgroup=has_cgroup)
            for mount in (Mount(folder, BOT_FOLDER), *command.mounts):
                mounts.add(mount)
            env = dict(command.env)
            if referee:
                mounts.add(Mount(referee, REFEREE_SOCKET))
                env["HOTEL_REFEREE"] = f"unix:{REFEREE_SOCKET}"

            argv = bubblewrap.join_cgroups_args(cgroup.join_files if cgroup else ())
            if self._as_root:
                uid = pick_uid()
                # The bot needs permission to connect to the socket, and to open /dev/stdin and /dev/stdout.
                for channel in (
                    referee,
                    stdin.fileno() if stdin else None,
                    stdout.fileno(),
                    handshake.child_log.fileno(),
                ):
                    if channel is not None:
                        os.chown(channel, uid, uid)
                argv += bubblewrap.drop_root_args(self._programs, uid)
            argv += bubblewrap.isolation_args(self._programs, env, handshake.fd_args)
            argv += mounts.to_args()
            argv += bubblewrap.entrypoint_args(
                self._programs,
                quota,
                allow_fork=allow_fork,
                has_cgroup=has_cgroup,
                has_input=stdin is not None,
            )

            spawn = partial(handshake.spawn, [*argv, *command.argv], stdin, stdout)
            chain = mounts.staging.run(spawn) if self._as_root else spawn()
            pid = handshake.read_init_pid()
            meter_class = ProcessTreeMeter if allow_fork else ProcessMeter
            try:
                watchdog = stack.enter_context(closing(Watchdog(pid)))
                meter: Meter = cgroup or stack.enter_context(closing(meter_class(pid, quota.memory_bytes)))
            except (FileNotFoundError, ProcessLookupError):
                raise handshake.read_error() from None
            handshake.release()
            return SandboxedProcess(chain, watchdog, meter, handshake.log.fileno(), stack.pop_all())

    def _create_cgroup(self, quota: Quota) -> Cgroup:
        try:
            return Cgroup(self._hierarchies, quota.memory_bytes, quota.tasks + bubblewrap.CHAIN_TASKS)
        except OSError as error:
            raise _CgroupSetupError(f"A cgroup could not be set up ({error})") from None


class _CgroupSetupError(LaunchError):
    """In `open` this selects the fallback. Later it is an error, so that no guard is dropped silently."""


@contextlib.contextmanager
def _as_launch_error() -> Iterator[None]:
    try:
        yield
    except (OSError, SetupError) as error:
        raise LaunchError(f"The sandbox failed: {error}") from error
