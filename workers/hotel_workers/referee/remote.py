"""The player for a bot at the other end of a gRPC stream. A protocol error is always the bot's fault."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Final

from hotel_bot.table import Table
from hotel_contracts.jobs import FaultReport, SeatLog
from hotel_contracts.limits import Limits
from hotel_engine import Action, HotelError, State, parse_action
from hotel_proto import ADDRESS_VARIABLE, MAX_BOT_MESSAGE_BYTES, SECRET_VARIABLE
from hotel_proto.positions import StateWriter, encode_result, write_legal_actions
from hotel_proto.rulesets import encode_ruleset
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.launching import BotProcess, Command, Launcher
from hotel_workers.referee.bridged import BridgedProcess, make_bridge_command
from hotel_workers.referee.clock import Stopwatch
from hotel_workers.referee.connection import Connection, parse_message
from hotel_workers.referee.entrants import ManuallyStarted
from hotel_workers.referee.logs import LogRecorder
from hotel_workers.referee.session import BotSession, Starter

MAX_FAULTS: Final = 3
"""After this many faults in a sitting, the bot is not started again."""


def launch_bot(launcher: Launcher, command: Command, limits: Limits, connection: Connection) -> BotProcess:
    env = {**command.env, **_get_secret_env(connection)}
    return launcher.start(replace(command, env=env), connection.address, limits)


def launch_bridge(
    launcher: Launcher, command: Command, empty_folder: Path, limits: Limits, connection: Connection
) -> BotProcess:
    """`command` runs the bot, which the session starts once the bridge is ready."""
    bridge = make_bridge_command(empty_folder, _get_secret_env(connection), sandboxed=launcher.sandboxed)
    return BridgedProcess(launcher, bridge, connection.address, command, limits)


def _get_secret_env(connection: Connection) -> dict[str, str]:
    return {SECRET_VARIABLE: connection.secret} if connection.secret else {}


def invite_bot(entrant: ManuallyStarted, connection: Connection) -> None:
    entrant.invite({ADDRESS_VARIABLE: str(connection.address), SECRET_VARIABLE: connection.secret})


class RemotePlayer:
    def __init__(
        self, starter: Starter, socket: Path | None, seat: int, limits: Limits, stopwatch: Stopwatch
    ) -> None:
        self._starter = starter
        self._socket = socket
        self._seat = seat
        self._limits = limits
        self._stopwatch = stopwatch
        self._log = LogRecorder(limits.log_kib * 1024)
        self._session: BotSession | None = None
        self._earlier_faults: list[FaultReport] = []
        # The rest describes the current game.
        self._table: Table | None = None
        self._fault: FaultReport | None = None
        self._has_answered = False
        self._steps_sent = 0
        self._cpu_at_last_answer = 0.0

    async def launch(self, starter: Starter) -> BotSession:
        """Start a new session. The first game does this itself, unless it has been done ahead of time."""
        await self.close()
        session = self._session = BotSession(
            Connection(self._socket), self._limits, self._stopwatch, self._log
        )
        await session.launch(starter)
        return session

    async def start_game(self, table: Table) -> None:
        self._table, self._fault, self._has_answered = table, None, False
        if len(self._earlier_faults) >= MAX_FAULTS:
            detail = f"The bot was not started again after {MAX_FAULTS} faults in this sitting."
            self._fault = FaultReport(self._seat, len(table.steps), self._earlier_faults[-1].kind, detail)
        else:
            await self._join_game(table)

    async def _join_game(self, table: Table) -> BotSession:
        """Send GameStart, first starting the bot unless it is still running."""
        session = self._session
        if session is None or session.failure:
            session = await self.launch(self._starter)
        if session.clock is None:
            await session.wait_for_hello()
        self._steps_sent, self._cpu_at_last_answer = 0, session.cpu_seconds()
        ruleset, seats = encode_ruleset(table.state.ruleset), table.state.seats
        start = pb.GameStart(ruleset=ruleset, seat=self._seat, seats=seats)
        session.connection.send(pb.RefereeMessage(game_start=start))
        self._record_fault()
        return session

    def poll(self) -> None:
        if self._session:
            self._session.poll()
            self._record_fault()

    def _record_fault(self) -> None:
        """Count a failure as a fault, unless the seat is out or the bot may have failed between games."""
        session, table = self._session, self._table
        if not (session and (failure := session.failure) and table):
            return
        if self._fault or self._seat in table.state.out:
            return
        # A bot that has not answered in this game may have failed at the end of the previous one, so it is
        # restarted instead. It then forgets all that it saw, so it gains nothing by failing on purpose.
        if self._has_answered or not session.games_finished:
            self._fault = FaultReport(self._seat, len(table.steps), failure.kind, failure.detail)

    async def decide(self) -> Action | None:
        table, session = self._table, self._session
        assert table is not None
        while session and not self._fault:
            if session.failure:
                session = await self._join_game(table)
            elif action := await self._request_action(session, table):
                return action
            self._record_fault()
        return None

    async def _request_action(self, session: BotSession, table: Table) -> Action | None:
        """Return None if the bot fails."""
        clock = session.clock
        assert clock is not None
        session.decisions += 1
        clock.decisions += 1
        request = pb.RefereeMessage()
        decision = request.decision
        decision.number = session.decisions
        decision.steps.extend(self._take_new_steps(table))
        _get_state_writer(table).write(table.state, decision.state)
        write_legal_actions(table.state, decision)
        if session.process:
            clock.write(session.cpu_seconds(), decision.clock)
        asked_at = session.asked_at = self._stopwatch.now()
        data = await session.connection.request(request)
        waited = self._stopwatch.now() - asked_at
        session.asked_at = None
        clock.waited += waited
        session.collect_output()
        response = None if data is None else parse_message(data)
        session.charge_bridge_work(response.answer.bridge_microseconds if response else 0)
        cpu = session.cpu_seconds()
        note = response.answer.note if response else ""
        self._log.record(len(table.steps), cpu - self._cpu_at_last_answer, waited, note)
        self._cpu_at_last_answer = cpu
        if data is None:
            return None
        self._has_answered = True
        session.check_clock(cpu, 0.0)
        try:
            action = _parse_answer(response, session.decisions, table.state)
        except HotelError as error:
            session.reject_answer(response.answer.action if response else "", str(error))
            return None
        session.last_answered = decision
        return None if session.failure else action

    def _take_new_steps(self, table: Table) -> list[str]:
        first, self._steps_sent = self._steps_sent, len(table.steps)
        return table.format_steps(first)

    async def end_game(self, is_last: bool) -> tuple[FaultReport | None, SeatLog]:
        self.poll()
        table, session, self._table = self._table, self._session, None
        if table and session and not session.failure and (result := table.state.result):
            session.games_finished += 1
            session.reset_clock()
            end = pb.GameEnd(steps=self._take_new_steps(table), result=encode_result(result))
            _get_state_writer(table).write(table.state, end.state)
            session.connection.send(pb.RefereeMessage(game_end=end))
            if is_last:
                await session.finish()
                await self.close()  # Closing here lets all the seats do it at the same time.
        if self._fault:
            self._earlier_faults.append(self._fault)
        return self._fault, self._log.close_game()

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()


@lru_cache(maxsize=1)
def _get_state_writer(table: Table) -> StateWriter:
    """All the seats share one, so that a changed site is encoded once."""
    return StateWriter(table.state.ruleset)


def _parse_answer(message: pb.BotMessage | None, number: int, state: State) -> Action:
    if message is None:
        raise HotelError(f"The bot's reply is not a BotMessage of at most {MAX_BOT_MESSAGE_BYTES >> 10} KiB.")
    if not message.HasField("answer"):
        raise HotelError(f"The bot's reply to decision {number} is not an Answer.")
    if message.answer.decision != number:
        raise HotelError(f"The bot answered decision {message.answer.decision}, but was asked {number}.")
    action = parse_action(message.answer.action)
    state.price(action)  # This raises for an illegal action, and lists the legal ones.
    return action
