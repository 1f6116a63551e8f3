"""The sandbox as the referee and the builder use it."""

import contextlib
import io
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Self

from hotel_contracts.limits import Limits
from hotel_workers.launching import BotProcess, Command, LaunchError, Mount
from hotel_workers.sandbox import bubblewrap, stranger
from hotel_workers.sandbox.allowance import Allowance
from hotel_workers.sandbox.builds import Finished, Product, see_through
from hotel_workers.sandbox.cgroups import Cgroup
from hotel_workers.sandbox.guards import Guard, describe, how_to_mend
from hotel_workers.sandbox.handshake import Handshake, SetUpError, pipe
from hotel_workers.sandbox.hierarchies import Hierarchy, NoCgroupsError, claim, own_hierarchies
from hotel_workers.sandbox.meters import Meter, ProcessMeter, TreeMeter
from hotel_workers.sandbox.process import SandboxedProcess
from hotel_workers.sandbox.syscalls import compile_filter
from hotel_workers.sandbox.view import BOT_FOLDER, REFEREE_SOCKET, View


class Sandbox:
    """A `Launcher` that gives each command a sandbox of its own. Get one from `open`."""

    sandboxed = True

    def __init__(
        self, hidden: Sequence[Path], hierarchies: Sequence[Hierarchy], why_no_cgroups: str = ""
    ) -> None:
        self._programs = bubblewrap.Programs.find()
        self._hidden = tuple({path.resolve() for path in hidden})
        self._hierarchies = hierarchies
        self._as_root = os.geteuid() == 0
        self.guards: tuple[Guard, ...] = describe(hierarchies, why_no_cgroups, as_root=self._as_root)

    @classmethod
    def open(cls, *, hidden: Sequence[Path] = ()) -> Self:
        """The strongest sandbox that works here, or a `LaunchError` that says how to get one.

        Nothing at a `hidden` path shows inside, even under a mounted folder. A command's own folder,
        socket and mounts may lie beneath one.
        """
        if sys.platform != "linux":
            raise LaunchError("The sandbox needs Linux. Use WSL2 on Windows, or a virtual machine on macOS.")
        try:
            hierarchies = claim(own_hierarchies())
            return cls(hidden, hierarchies)._tried()
        except (NoCgroupsError, _CgroupRefusedError) as error:
            return cls(hidden, (), str(error))._tried()

    def _tried(self) -> Self:
        with _blaming_the_machine(), tempfile.TemporaryDirectory() as private:
            folder = Path(private, "bot")
            folder.mkdir()
            try:
                process = self._launch(Command(("true",), folder), Allowance.of_bot(Limits()))
                with contextlib.closing(process):
                    if process.wait() != 0:
                        raise SetUpError(process.read_output().decode(errors="replace").strip())
            except SetUpError as error:
                raise LaunchError(f"No sandbox can be made ({error}). {how_to_mend(str(error))}") from None
        return self

    def start(self, command: Command, referee: Path | str, limits: Limits) -> BotProcess:
        """Start a bot that can reach the Unix socket `referee`, and nothing else."""
        if not Path(referee).is_socket():
            raise LaunchError(
                f"A sandboxed bot needs a Unix socket to its referee, and {referee} is not one."
            )
        with _blaming_the_machine():
            return self._launch(command, Allowance.of_bot(limits), referee=Path(referee))

    def run(
        self,
        command: Command,
        limits: Limits,
        *,
        output: IO[bytes] | None = None,
        max_output_bytes: int | None = None,
    ) -> Finished:
        """Run a build to its end. Its standard output goes to `output`, or else into the log.

        It is stopped when that exceeds `max_output_bytes`, by default the size of its scratch space.
        """
        allowance = Allowance.of_build(limits)
        with _blaming_the_machine(), contextlib.ExitStack() as held:
            product = stdout = None
            if output is not None:
                reading, stdout = pipe(held)
                room = allowance.scratch_bytes if max_output_bytes is None else max_output_bytes
                product = Product(reading, output, room)
            process = held.enter_context(contextlib.closing(self._launch(command, allowance, stdout=stdout)))
            return see_through(process, product, limits.build_seconds, limits.log_kib * 1024)

    def _launch(
        self,
        command: Command,
        allowance: Allowance,
        *,
        referee: Path | None = None,
        stdout: io.FileIO | None = None,
    ) -> SandboxedProcess:
        counted = bool(self._hierarchies)
        processes = counted or allowance.needs_processes
        with contextlib.ExitStack() as held:
            cgroup = held.enter_context(contextlib.closing(self._cgroup(allowance))) if counted else None
            handshake = Handshake(compile_filter(processes=processes, counted=counted), held)
            stdout = stdout or handshake.their_log
            argv = bubblewrap.joining(cgroup.entrances if cgroup else ())
            if self._as_root:
                command = replace(command, folder=stranger.readable_folder(command.folder, held))
            view = self._view(command, allowance, referee)
            if self._as_root:
                user = stranger.pick_id()
                # Connecting takes the right to write, and so does opening /dev/stdout.
                for channel in (referee, stdout.fileno(), handshake.their_log.fileno()):
                    if channel is not None:
                        os.chown(channel, user, user)
                argv += bubblewrap.leaving_root(self._programs, user, view.staged)
            argv += bubblewrap.isolating(
                self._programs,
                {**command.env, "HOTEL_REFEREE": f"unix:{REFEREE_SOCKET}"} if referee else command.env,
                rules=handshake.their_rules.fileno(),
                info=handshake.their_info.fileno(),
                gate=handshake.their_gate.fileno(),
            )
            argv += view.arguments()
            argv += bubblewrap.entering(self._programs, allowance, processes=processes, counted=counted)

            chain = handshake.spawn([*argv, *command.argv], stdout)
            pid = handshake.first_process()
            try:
                lifeline = handshake.tie(pid)
                meter: Meter = cgroup or held.enter_context(
                    contextlib.closing(
                        (TreeMeter if processes else ProcessMeter)(pid, allowance.memory_bytes)
                    )
                )
            except (FileNotFoundError, ProcessLookupError):
                raise handshake.failure() from None
            handshake.release()
            return SandboxedProcess(chain, lifeline, meter, handshake.log.fileno(), held.pop_all())

    def _cgroup(self, allowance: Allowance) -> Cgroup:
        try:
            return Cgroup(self._hierarchies, allowance, extra_tasks=bubblewrap.OWN_TASKS)
        except OSError as error:
            raise _CgroupRefusedError(f"A cgroup could not be set up ({error})") from None

    def _view(self, command: Command, allowance: Allowance, referee: Path | None) -> View:
        view = View(self._hidden, staging=self._as_root)
        view.add_system(allowance.scratch_bytes, counted=bool(self._hierarchies))
        for mount in (Mount(command.folder, BOT_FOLDER), *command.mounts):
            view.add(mount)
        if referee:
            view.add(Mount(referee, REFEREE_SOCKET))
        return view


class _CgroupRefusedError(LaunchError):
    """When a sandbox is opened this chooses the fallback. Later it is an error: no guard lapses unseen."""


@contextlib.contextmanager
def _blaming_the_machine() -> Iterator[None]:
    try:
        yield
    except (OSError, SetUpError) as error:
        raise LaunchError(f"The sandbox failed: {error}") from error
