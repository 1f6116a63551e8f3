"""Downloads: spreadsheets of what a board shows, and the proof archive."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from hotel_engine import Replay
from hotel_platform.core.errors import ConflictError
from hotel_platform.core.spreadsheets import csv_response
from hotel_platform.matches.models import Match
from hotel_platform.matches.replays import replay_of
from hotel_platform.tournaments.boards import Board, Row
from hotel_platform.tournaments.models import State
from hotel_scoring.tournaments import MatchProof, archive_chunks


def standings_csv(board: Board) -> StreamingHttpResponse:
    header = ["place", "bot", "owner", "version", "seed", "left", "group"]
    header += ["played", "points", "average", "tie_break", "game_ratio"]
    return csv_response(f"{board.tournament.slug}-standings.csv", header, map(_standing, board.standings))


def _standing(row: Row) -> list[object]:
    player, entry, league = row.player, row.player.entry, row.league
    who = [player.name, entry.bot.author, entry.version and entry.version.number, entry.seed]
    figures = (
        [None] * 5
        if league is None
        else [
            round(figure, 4)
            for figure in (league.played, league.points, league.average, league.tie_break, league.game_ratio)
        ]
    )
    return [row.place, *who, player.exit and player.exit.kind, row.group, *figures]


def results_csv(board: Board) -> StreamingHttpResponse:
    """A row for each entrant at each table."""
    header = ["round", "table", "stage", "bot", "owner", "rank", "games_won", "games"]
    header += ["decided_by", "within_luck", "shared_owner", "ruling"]
    rows = (
        [
            *(table.round, table.number, table.outcome.table.stage),
            *(seat.player.name, seat.player.entry.bot.author, seat.rank, seat.points, table.outcome.games),
            *(table.outcome.decided_by, int(table.within_luck), int(table.shared_owner), table.ruling),
        ]
        for table in board.every_table()
        for seat in table.ranking
    )
    return csv_response(f"{board.tournament.slug}-results.csv", header, rows)


def archive(board: Board) -> StreamingHttpResponse:
    """Made as it is sent, one replay at a time."""
    tournament = board.tournament
    if board.state != State.FINISHED:
        raise ConflictError("The archive is there once the tournament is over and every round is revealed.")

    def proof_of(number: int, table: int, leg: int) -> MatchProof:
        fixture = tournament.fixtures.get(round=number, table=table, leg=leg)
        match = Match.objects.for_display().get(pk=fixture.match_id)
        match.ruleset = tournament.ruleset  # Parsed once for all of them.
        return MatchProof(fixture.commitment, match.secret_seeds, _games(match))

    return StreamingHttpResponse(
        archive_chunks(board.history, tournament.name, proof_of),
        content_type="application/zip",
        headers={"Content-Disposition": content_disposition_header(True, f"{tournament.slug}.zip")},
    )


def _games(match: Match) -> Iterator[tuple[int, int, Replay]]:
    # Read whole: a cursor left open for a slow download would keep SQLite's writers waiting.
    for game in list(match.games.order_by("deal", "sitting")):
        yield game.sitting, game.deal, replay_of(game)
