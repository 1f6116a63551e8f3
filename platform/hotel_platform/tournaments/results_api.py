"""The routes that tell how a tournament stands."""

from collections import defaultdict
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer, URLField
from rest_framework.views import APIView

from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.ladders.api import Download
from hotel_platform.tournaments import exports, serializers
from hotel_platform.tournaments.api import described
from hotel_platform.tournaments.changes import require_organiser
from hotel_platform.tournaments.finding import find_board, find_tables, find_tournament
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.trouble import stuck_matches

_PEEK = [OpenApiParameter("peek", bool, description="For the organiser: with what is held back.")]
_SHEET = {(200, "text/csv"): OpenApiTypes.STR, "4XX": RefusalSerializer}


def _list_of(row: type[Serializer[Any]]) -> Any:
    name = f"{row.__name__.removesuffix('Serializer')}List"
    return inline_serializer(name, {"next": URLField(allow_null=True), "results": row(many=True)})


def _one_page(row: type[Serializer[Any]], rows: Any) -> Response:
    return Response({"next": None, "results": row(rows, many=True).data})


class Standings(APIView):
    @described(answer=_list_of(serializers.TournamentStandingSerializer), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> Response:
        """Everyone, best first. Once the state is finished, places 1 to 3 are the podium."""
        return _one_page(serializers.TournamentStandingSerializer, find_board(request, slug).standings)


class RoundDetail(APIView):
    @described(answer=serializers.TournamentRoundSerializer, parameters=_PEEK)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """Rounds count from 1. One that is not paired, or whose pairings are held back, is not found."""
        board, matches = find_board(request, slug), defaultdict(list)
        tables = find_tables(board, number)
        for table, match in board.fixtures(number).order_by("leg").values_list("table", "match"):
            matches[table].append(match)
        shown = {
            "number": number,
            "tables": tables,
            "byes": [player.entry.pk for player in board.byes(number)],
        }
        return Response(serializers.TournamentRoundSerializer(shown, context={"matches": matches}).data)


class Bracket(APIView):
    @described(answer=_list_of(serializers.BracketNodeSerializer), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> Response:
        """Every box, after those that feed it. Empty without a knock-out, or until the groups are over."""
        board = find_board(request, slug)
        ids = [player.entry.pk for player in board.players]
        nodes = [
            vars(node)
            | {
                "entries": [ids[entrant] for entrant in node.entrants],
                "winner": None if node.winner is None else ids[node.winner],
                "table": None if node.table is None else node.table + 1,
            }
            for node in board.results.bracket
        ]
        return _one_page(serializers.BracketNodeSerializer, nodes)


class StuckMatches(APIView):
    permission_classes = [IsAuthenticated]

    @described(answer=_list_of(serializers.StuckMatchSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The matches that the arena could not play, and that hold the round. For the organiser."""
        tournament = find_tournament(request, slug)
        require_organiser(tournament, request.user)
        return _one_page(
            serializers.StuckMatchSerializer, stuck_matches(Tournament.objects.filter(pk=tournament.pk))
        )


class StandingsSheet(Download):
    @extend_schema(responses=_SHEET, parameters=_PEEK)
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """A row for each entrant."""
        return exports.standings_csv(find_board(request, slug))


class ResultsSheet(Download):
    @extend_schema(responses=_SHEET, parameters=_PEEK)
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """A row for each entrant at each table."""
        return exports.results_csv(find_board(request, slug))


class Archive(Download):
    @extend_schema(
        responses={(200, "application/zip"): OpenApiTypes.BINARY, "4XX": RefusalSerializer}, parameters=_PEEK
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """The proof archive of a finished tournament, for `hotel verify`."""
        return exports.archive(find_board(request, slug))
