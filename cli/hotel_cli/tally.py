"""The score of a local match, as a table or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from rich.table import Table

from hotel_cli.terminal import plain, table_of
from hotel_scoring.scores import GameScore, MatchScore, score_game, score_match
from hotel_scoring.seatings import seating
from hotel_workers.referee import PlayedGame


class Tally:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._games: list[tuple[int, tuple[GameScore, ...]]] = []
        self._faults: list[dict[str, object]] = []

    def add(self, game: PlayedGame) -> None:
        self._games.append((game.sitting, score_game(game.replay.result, game.replay.faults)))
        for fault in game.faults:
            name = self._names[seating(len(self._names), game.sitting)[fault.seat]]
            where = {"sitting": game.sitting, "deal": game.deal, "seat": fault.seat, "step": fault.step}
            self._faults.append({"name": name, **where, "kind": fault.kind.value, "detail": fault.detail})

    def _scores(self) -> list[tuple[str, MatchScore]]:
        return list(zip(self._names, score_match(len(self._names), self._games), strict=True))

    def as_json(self) -> dict[str, object]:
        """The bots are in the order in which they were given."""
        bots = [{"name": name, **asdict(score)} for name, score in self._scores()]
        return {"games": len(self._games), "bots": bots, "faults": self._faults}

    def as_table(self) -> Table:
        table = table_of(["Rank", "Bot"], ["Points", "Wins", "Mean place", "Faults"])
        for name, score in sorted(self._scores(), key=lambda row: row[1].rank):
            table.add_row(
                str(score.rank),
                plain(name, "bold"),
                f"{round(score.points, 2):g} / {score.games}",
                f"{score.points / score.games:.0%}",
                f"{score.mean_place:.2f}",
                plain(str(score.faults), "red" if score.faults else ""),
            )
        return table
