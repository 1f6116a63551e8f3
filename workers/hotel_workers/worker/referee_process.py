"""The process that referees one attempt. It is a new interpreter, because gRPC does not survive a fork.

It reads its `Assignment` as one line of standard input, and stops if that pipe closes.
"""

import os
import signal
import sys
import threading
from pathlib import Path

import msgspec

from hotel_contracts.jobs import (
    BuildSpec,
    GameReport,
    HouseEntrant,
    MatchReport,
    MatchSpec,
    Report,
    ReviewReport,
    ReviewSpec,
)
from hotel_contracts.packages import open_package
from hotel_engine import HotelError, replay_from_dict, ruleset_from_dict
from hotel_scoring.seatings import seating
from hotel_workers.referee import Entrant, PlayedGame, Referee
from hotel_workers.referee.entrants import house_entrant, packaged_entrant
from hotel_workers.runtimes.library_sets import LibrarySet, assign
from hotel_workers.sandbox import Sandbox
from hotel_workers.worker.assignment import RESUME, Assignment, GameDone

_resumed = threading.Semaphore(0)


def run_job(assignment: Assignment) -> Report:
    spec = assignment.spec
    if isinstance(spec, ReviewSpec):
        from hotel_viewer.chances import analyse

        return ReviewReport(analyse(replay_from_dict(spec.replay)))
    assign(LibrarySet(Path(assignment.library_set)) if assignment.library_set else None)
    sandbox = Sandbox.open(hidden=[Path(folder) for folder in assignment.hidden])
    if isinstance(spec, BuildSpec):
        from hotel_workers.trial import build_and_test

        package = open_package(assignment.package(spec.digest), spec.limits)
        return build_and_test(package, assignment.program, spec.limits, sandbox)
    return _play_match(spec, assignment, sandbox)


def _play_match(spec: MatchSpec, assignment: Assignment, sandbox: Sandbox) -> MatchReport:
    entrants: list[Entrant] = [
        house_entrant(entrant.house)
        if isinstance(entrant, HouseEntrant)
        else packaged_entrant(
            entrant.digest, open_package(assignment.package(entrant.digest), spec.limits), sandboxed=True
        )
        for entrant in spec.entrants
    ]
    games: list[GameReport] = []

    def record_game(game: PlayedGame) -> None:
        games.append(game.report())
        seconds = [0.0] * len(entrants)
        for position, used in zip(seating(len(entrants), game.sitting), game.seconds, strict=True):
            seconds[position] = used
        os.write(sys.stdout.fileno(), msgspec.json.encode(GameDone(seconds)) + b"\n")
        if assignment.can_pause:
            _resumed.acquire()

    Referee(sandbox, spec.limits, ruleset_from_dict(spec.ruleset), record_game).play_match(
        entrants, spec.seeds
    )
    return MatchReport(games)


def _follow_stdin() -> None:
    while os.read(sys.stdin.fileno(), 1) == RESUME:
        _resumed.release()
    # Interrupt the main thread first, so that it closes its sandboxes cleanly. They die with it anyway.
    os.kill(os.getpid(), signal.SIGINT)
    _resumed.release()
    threading.Event().wait(3)
    os._exit(1)


def main() -> None:
    # A worker that was started in the background ignores SIGINT, and this process inherits that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assignment = msgspec.json.decode(sys.stdin.buffer.readline(), type=Assignment)
    threading.Thread(target=_follow_stdin, daemon=True).start()
    try:
        assignment.report.write_bytes(msgspec.json.encode(run_job(assignment)))
    except (HotelError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("The referee was told to stop.")


if __name__ == "__main__":
    main()
