"""A player at the other end of a gRPC stream. Whatever it sends or withholds is its own fault."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Final

from hotel_contracts.jobs import FaultReport, SeatLog
from hotel_contracts.limits import Limits
from hotel_engine import Action, FaultKind, HotelError, parse_action
from hotel_proto import ADDRESS_VARIABLE, SECRET_VARIABLE
from hotel_proto.positions import result_message, write_choices
from hotel_proto.rulesets import ruleset_message
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.launching import BotProcess, Command, Launcher
from hotel_workers.referee.clock import Stopwatch
from hotel_workers.referee.connection import Connection, read_message
from hotel_workers.referee.direct import listen
from hotel_workers.referee.entrants import ByHand
from hotel_workers.referee.journal import Journal
from hotel_workers.referee.players import Table
from hotel_workers.referee.run import NOT_A_MESSAGE, Run

MAX_FAULTS: Final = 3
"""After this many in a sitting, the bot is not started again."""

Starter = Callable[[Connection], BotProcess | None]


def launched(launcher: Launcher, command: Command, limits: Limits) -> Starter:
    def start(connection: Connection) -> BotProcess:
        secret = {SECRET_VARIABLE: connection.secret} if connection.secret else {}
        return launcher.start(replace(command, env={**command.env, **secret}), connection.address, limits)

    return start


def invited(entrant: ByHand) -> Starter:
    def start(connection: Connection) -> None:
        entrant.invite({ADDRESS_VARIABLE: str(connection.address), SECRET_VARIABLE: connection.secret})

    return start


class RemotePlayer:
    def __init__(
        self, start: Starter, socket: Path | None, seat: int, limits: Limits, stopwatch: Stopwatch
    ) -> None:
        self._start = start
        self._socket = socket
        self._seat = seat
        self._limits = limits
        self._stopwatch = stopwatch
        self._journal = Journal(limits.log_kib * 1024)
        self._run: Run | None = None
        self._faults: list[FaultReport] = []
        self._table: Table | None = None
        self._fault: FaultReport | None = None
        self._answered = False
        self._told = 0
        self._cpu = 0.0

    async def sit_down(self, table: Table) -> None:
        self._table, self._fault, self._answered = table, None, False
        if len(self._faults) >= MAX_FAULTS:
            detail = f"The bot was not started again after {MAX_FAULTS} faults in this sitting."
            self._fault = FaultReport(self._seat, len(table.steps), self._faults[-1].kind, detail)
        else:
            await self._join(table)

    async def _join(self, table: Table) -> Run:
        """Tell the bot of the game, starting it first unless it still runs."""
        run = self._run
        if run is None or run.failure:
            await self.close()
            run = self._run = Run(listen(self._socket), self._limits, self._stopwatch, self._journal)
            await run.greet(self._start)
        self._told, self._cpu = 0, run.cpu_seconds()
        ruleset, seats = ruleset_message(table.state.ruleset), table.state.seats
        start = pb.GameStart(ruleset=ruleset, seat=self._seat, seats=seats)
        run.connection.tell(pb.RefereeMessage(game_start=start))
        self._charge()
        return run

    def watch(self) -> None:
        if self._run:
            self._run.watch()
            self._charge()

    def _charge(self) -> None:
        """Make the bot's failure a fault, unless it is out of the game or may have failed between games."""
        run, table = self._run, self._table
        if not (run and run.failure and table) or self._fault or self._seat in table.state.out:
            return
        # A bot that has not yet answered in this game may still be dying of the last. It gets a new start,
        # and with it forgets all it saw, so failing on purpose gains it nothing.
        if self._answered or not run.games:
            self._fault = FaultReport(self._seat, len(table.steps), run.failure.kind, run.failure.detail)

    async def decide(self) -> Action | None:
        table, run = self._table, self._run
        assert table is not None
        while run and not self._fault:
            if run.failure:
                run = await self._join(table)
            elif action := await self._ask(run, table):
                return action
            self._charge()
        return None

    async def _ask(self, run: Run, table: Table) -> Action | None:
        """None if the bot fails."""
        state, clock = table.state, run.clock
        assert clock is not None
        run.decisions += 1
        clock.decisions += 1
        question = pb.RefereeMessage()
        decision = question.decision
        decision.number = run.decisions
        decision.steps.extend(self._news(table))
        table.writer.write(state, decision.state)
        write_choices(state, decision)
        if run.process:
            clock.write(run.cpu_seconds(), decision.clock)
        asked_at = run.asked_at = self._stopwatch.now()
        data = await run.connection.ask(question)
        waited, cpu = self._stopwatch.now() - asked_at, run.cpu_seconds()
        run.asked_at = None
        clock.waited += waited
        run.drain()
        message = None if data is None else read_message(data)
        self._journal.record(
            len(table.steps), cpu - self._cpu, waited, message.answer.note if message else ""
        )
        self._cpu = cpu
        if data is None:
            return None
        self._answered = True
        run.check_clock(cpu, 0.0)
        try:
            action = _action_of(message, run.decisions, table)
        except HotelError as error:
            run.fail(FaultKind.ILLEGAL, str(error))
            return None
        return None if run.failure else action

    def _news(self, table: Table) -> list[str]:
        told, self._told = self._told, len(table.steps)
        return table.notation(told)

    async def stand_up(self, last: bool) -> tuple[FaultReport | None, SeatLog]:
        self.watch()
        table, run, self._table = self._table, self._run, None
        if table and run and not run.failure and (result := table.state.result):
            run.games += 1
            run.reset_clock()
            end = pb.GameEnd(steps=self._news(table), result=result_message(result))
            table.writer.write(table.state, end.state)
            run.connection.tell(pb.RefereeMessage(game_end=end))
            if last:
                await run.let_finish()
        if self._fault:
            self._faults.append(self._fault)
        return self._fault, self._journal.close_game()

    async def close(self) -> None:
        run, self._run = self._run, None
        if run:
            await run.close()


def _action_of(message: pb.BotMessage | None, number: int, table: Table) -> Action:
    if message is None:
        raise HotelError(NOT_A_MESSAGE)
    if not message.HasField("answer"):
        raise HotelError(f"The bot's reply to decision {number} is not an Answer.")
    if message.answer.decision != number:
        raise HotelError(f"The bot answered decision {message.answer.decision}, but was asked {number}.")
    action = parse_action(message.answer.action)
    table.state.price(action)  # Refuses an illegal action, and lists the legal ones.
    return action
