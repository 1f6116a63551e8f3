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
from hotel_platform.tournaments.selectors.scoreboard import Scoreboard, StandingRow
from hotel_scoring.tournaments import MatchProof, archive_chunks

_LEAGUE_COLUMNS = ("played", "points", "average", "tie_break", "game_ratio")


def export_standings(board: Scoreboard) -> StreamingHttpResponse:
    header = ["place", "bot", "owner", "version", "seed", "left", "group", *_LEAGUE_COLUMNS]
    return csv_response(f"{board.tournament.slug}-standings.csv", header, map(_to_cells, board.standings))


def _to_cells(row: StandingRow) -> list[object]:
    player, entry, league = row.player, row.player.entry, row.league
    identity = [player.name, entry.bot.author, entry.version and entry.version.number, entry.seed]
    figures = [round(getattr(league, name), 4) if league else None for name in _LEAGUE_COLUMNS]
    return [row.place, *identity, player.exit and player.exit.kind, row.group, *figures]


def export_results(board: Scoreboard) -> StreamingHttpResponse:
    """A row for each entrant at each table."""
    header = ["round", "table", "stage", "bot", "owner", "rank", "games_won", "games"]
    header += ["decided_by", "within_luck", "shared_owner", "ruling"]
    rows = (
        [
            *(table.round, table.number, table.outcome.table.stage),
            *(seat.player.name, seat.player.entry.bot.author, seat.rank, seat.points, table.outcome.games),
            *(table.outcome.decided_by, int(table.within_luck), int(table.shared_owner), table.ruling),
        ]
        for table in board.all_tables()
        for seat in table.ranking
    )
    return csv_response(f"{board.tournament.slug}-results.csv", header, rows)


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
