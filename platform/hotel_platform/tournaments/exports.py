"""Downloads: the standings and results as CSV, and the proof archive."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from hotel_engine import Replay
from hotel_platform.core.csv_export import csv_response
from hotel_platform.core.errors import ConflictError
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.selectors import load_replay
from hotel_platform.tournaments.models import State
from hotel_platform.tournaments.selectors.scoreboard import Player, Scoreboard, StandingRow
from hotel_scoring.tournaments import MatchProof, archive_chunks

_LEAGUE_COLUMNS = ("played", "points", "average", "tie_break", "game_ratio")
_RESULT_COLUMNS = (
    *("round", "table", "stage", "bot", "owner", "rank", "games_won", "games"),
    *("decided_by", "within_luck", "shared_owner", "ruling", "version"),
)


def export_standings(board: Scoreboard) -> StreamingHttpResponse:
    header = ["place", "bot", "owner", "version", "seed", "left", "group", *_LEAGUE_COLUMNS]
    return csv_response(f"{board.tournament.slug}-standings.csv", header, map(_to_cells, board.standings))


def _to_cells(row: StandingRow) -> list[object]:
    player, entry, league = row.player, row.player.entry, row.league
    identity = [player.name, entry.bot.author, entry.version and entry.version.number, entry.seed]
    figures = [round(getattr(league, name), 4) if league else None for name in _LEAGUE_COLUMNS]
    return [row.place, *identity, player.exit and player.exit.kind, row.group, *figures]


def export_results(board: Scoreboard) -> StreamingHttpResponse:
    """A row for each entrant at each table, and for each bye."""
    rows = (
        [cells.get(column) for column in _RESULT_COLUMNS]
        for number in board.round_numbers
        for cells in _iter_round(board, number)
    )
    return csv_response(f"{board.tournament.slug}-results.csv", _RESULT_COLUMNS, rows)


def _iter_round(board: Scoreboard, number: int) -> Iterator[dict[str, object]]:
    def identify(player: Player) -> dict[str, object]:
        entry = player.entry
        version = entry.version and entry.version.number
        return {"round": number, "bot": player.name, "owner": entry.bot.author, "version": version}

    tables = board.tables(number)
    for table in tables:
        outcome = table.outcome
        for seat in table.ranking:
            yield identify(seat.player) | {
                "table": table.number,
                "stage": outcome.table.stage,
                "rank": seat.rank,
                "games_won": seat.points,
                "games": outcome.games,
                "decided_by": outcome.decided_by,
                "within_luck": int(table.within_luck),
                "shared_owner": int(table.shared_owner),
                "ruling": table.ruling,
            }
    bye = {"stage": tables[0].outcome.table.stage, "decided_by": "bye"}
    for player in board.byes(number):
        yield identify(player) | bye | dict.fromkeys(["games", "within_luck", "shared_owner"], 0)


def count_archived_games(board: Scoreboard) -> int:
    games = Game.objects.filter(match__contest=board.tournament.contest_id)
    return games.count() if board.state == State.FINISHED else 0


def export_archive(board: Scoreboard) -> StreamingHttpResponse:
    """Streams the archive, with one replay in memory at a time."""
    tournament = board.tournament
    if board.state != State.FINISHED:
        raise ConflictError(
            "The archive is available once the tournament is over and every round is revealed."
        )

    def get_proof(number: int, table: int, leg: int) -> MatchProof:
        fixture = tournament.fixtures.get(round=number, table=table, leg=leg)
        match = Match.objects.for_display().get(pk=fixture.match_id)
        match.ruleset = tournament.ruleset  # Share one instance, so that the ruleset is parsed only once.
        return MatchProof(fixture.commitment, match.secret_seeds, _iter_replays(match))

    return StreamingHttpResponse(
        archive_chunks(board.history, tournament.name, get_proof),
        content_type="application/zip",
        headers={"Content-Disposition": content_disposition_header(True, f"{tournament.slug}.zip")},
    )


def _iter_replays(match: Match) -> Iterator[tuple[int, int, Replay]]:
    # Fetch all rows now: a cursor left open during a slow download would block SQLite's writers.
    for game in list(match.games.order_by("deal", "sitting")):
        yield game.sitting, game.deal, load_replay(game)
