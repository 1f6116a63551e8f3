"""`hotel play`: a match on this machine, with its progress, faults and result."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.table import Table

from hotel_cli.files import save_replay
from hotel_cli.local.bots import PreparedBot, RunMode, prepare_bots, show_entries
from hotel_cli.local.faults import FaultReporter, format_replay_stem
from hotel_cli.local.luck import add_luck, show_no_model_note
from hotel_cli.local.signals import interrupt_on_termination
from hotel_cli.terminal import echo, echo_err, echo_json, get_console, make_table, progress_bar, safe_text
from hotel_contracts.limits import Limits
from hotel_engine import Ruleset, Step
from hotel_evaluator import find_model
from hotel_scoring.scores import GameScore, MatchScore, score_game, score_match
from hotel_scoring.seatings import seating
from hotel_workers.referee import LocalLauncher, PlayedGame, Referee


@dataclass(frozen=True)
class LocalMatch:
    bots: Sequence[str]
    ruleset: Ruleset
    seed: str
    """The seed from which `deals` were derived."""
    deals: Sequence[str]
    opening: Sequence[Step] | None = None
    """If set, one game is played on from these steps, and the seats do not rotate."""


class Scoreboard:
    def __init__(self, bots: Sequence[PreparedBot]) -> None:
        self._names = [bot.name for bot in bots]
        self._entries = {bot.name: bot.upload and bot.upload.uploaded_entry for bot in bots}
        self._games: list[tuple[int, tuple[GameScore, ...]]] = []
        self._faults: list[dict[str, object]] = []
        self._luck: dict[str, float] = {}
        """By name. It is empty if luck is not measured."""

    def add(self, game: PlayedGame) -> None:
        self._games.append((game.sitting, score_game(game.replay.result, game.replay.faults)))
        if luck := game.replay.luck:
            for entrant, own in zip(seating(len(self._names), game.sitting), luck.seats, strict=True):
                self._luck[self._names[entrant]] = self._luck.get(self._names[entrant], 0) + own
        for fault in game.faults:
            name = self._names[seating(len(self._names), game.sitting)[fault.seat]]
            where = {"sitting": game.sitting, "deal": game.deal, "seat": fault.seat, "step": fault.step}
            self._faults.append({"name": name, **where, "kind": fault.kind.value, "detail": fault.detail})

    def _get_scores(self) -> list[tuple[str, MatchScore]]:
        return list(zip(self._names, score_match(len(self._names), self._games), strict=True))

    def to_dict(self) -> dict[str, object]:
        """The bots are in the order of the command line."""
        bots = []
        for name, score in self._get_scores():
            luck = self._luck.get(name)
            skill_score = None if luck is None else score.points - luck
            bots.append(
                {
                    "name": name,
                    "entry": self._entries[name],
                    **asdict(score),
                    "luck": luck,
                    "skill_score": skill_score,
                }
            )
        return {"games": len(self._games), "bots": bots, "faults": self._faults}

    def to_table(self) -> Table:
        skill = ["Skill"] if self._luck else []
        table = make_table(["Rank", "Bot"], ["Points", "Wins", *skill, "Mean place", "Faults"])
        for name, score in sorted(self._get_scores(), key=lambda row: row[1].rank):
            table.add_row(
                str(score.rank),
                safe_text(name, "bold"),
                f"{round(score.points, 2):g} / {score.games}",
                f"{score.points / score.games:.0%}",
                *([f"{(score.points - self._luck[name]) / score.games:.0%}"] if self._luck else []),
                f"{score.mean_place:.2f}",
                safe_text(str(score.faults), "red" if score.faults else ""),
            )
        return table


def play_locally(
    match: LocalMatch,
    mode: RunMode,
    *,
    replays: Path | None,
    show_logs: bool,
    plain_points: bool,
    as_json: bool,
) -> None:
    limits, sandbox = Limits.from_environment(), mode.open_sandbox()
    games = 1 if match.opening is not None else len(match.deals) * len(match.bots)
    model = None if plain_points else find_model(match.ruleset, len(match.bots))
    with interrupt_on_termination(), TemporaryDirectory(prefix="hotel-") as scratch:
        bots = prepare_bots(match.bots, Path(scratch), limits, sandbox)
        if not as_json:
            show_entries(bots)
        entrants = [bot.to_entrant(mode, show_output=show_logs) for bot in bots]
        scoreboard = Scoreboard(bots)
        reporter = FaultReporter(match.seed, replays, sandboxed=sandbox is not None)

        def on_game(game: PlayedGame) -> None:
            game = add_luck(game, model)
            scoreboard.add(game)
            advance()
            if replays:
                save_replay(game.replay, replays, format_replay_stem(game, match.seed))
            if show_logs:
                _show_logs(game)
            reporter.report(game, bots)

        referee = Referee(sandbox or LocalLauncher(), limits, match.ruleset, on_game)
        # With --logs a bot may stop at a breakpoint, and the bar would draw over the debugger's prompt.
        with progress_bar("Playing", games, visible=not show_logs) as advance:
            if match.opening is None:
                referee.play_match(entrants, match.deals)
            else:
                referee.play_sitting(entrants, match.deals, opening=match.opening)
    if as_json:
        settings = {"ruleset": match.ruleset.name, "seed": match.seed, "deals": len(match.deals)}
        luck_model = model.id if model else None
        echo_json(
            {**settings, "sandboxed": sandbox is not None, "luck_model": luck_model, **scoreboard.to_dict()}
        )
        return
    get_console().print(scoreboard.to_table())
    if model:
        echo("Skill is the share of wins with the luck of the dice taken out.", "dim")
    elif not plain_points:
        show_no_model_note(match.ruleset)
    if match.opening is None:
        echo(f"{games} games of {match.ruleset.name}. For the same dice again: --seed {match.seed}", "dim")
    if reporter.saw_timeout and sandbox is None:
        echo("Without --sandbox the clock is approximate.", "dim")
    if replays:
        echo(f"The replays are in {replays}. Watch one with: hotel view FILE", "dim")


def _show_logs(game: PlayedGame) -> None:
    for name, log in zip(game.replay.players, game.logs, strict=True):
        for line in log.output.splitlines():
            echo_err(f"[{name}, deal {game.deal}] {line}")
