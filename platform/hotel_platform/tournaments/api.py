from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer, URLField
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots.models import Bot
from hotel_platform.core.downloads import DownloadView, throttle_archive
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.serializers import RefusalSerializer
from hotel_platform.core.validation import validate_api_data
from hotel_platform.ladders.rulesets import format_ruleset, ruleset_response
from hotel_platform.tournaments import exports, serializers
from hotel_platform.tournaments.forms import get_number
from hotel_platform.tournaments.models import Entry, Invitation, Tournament
from hotel_platform.tournaments.permissions import require_creator
from hotel_platform.tournaments.selectors import lookups
from hotel_platform.tournaments.selectors.estimates import build_estimate
from hotel_platform.tournaments.selectors.lookups import get_own_tournament, get_scoreboard, get_tournament
from hotel_platform.tournaments.selectors.receipts import build_receipts
from hotel_platform.tournaments.selectors.stuck import find_stuck_matches
from hotel_platform.tournaments.serializers import TournamentSerializer, TournamentSettingsSerializer
from hotel_platform.tournaments.services import (
    configuration,
    extensions,
    interventions,
    lifecycle,
    registration,
)
from hotel_scoring.tournaments.plan import MAX_ENTRANTS

F = TypeVar("F", bound=Callable[..., Any])

_PEEK = [OpenApiParameter("peek", bool, description="For the organiser: include held results.")]
_ENTRANTS = [OpenApiParameter("entrants", int, description="For the organiser: assume this many entrants.")]


def _schema(body: Any = None, response: Any = None, status: Any = 200, **extra: Any) -> Callable[[F], F]:
    responses = {status if response else 204: response, "4XX": RefusalSerializer}
    return extend_schema(request=body, responses=responses, **extra)


def _page_schema(row: type[Serializer[Any]]) -> Any:
    name = f"{row.__name__.removesuffix('Serializer')}List"
    return inline_serializer(name, {"next": URLField(allow_null=True), "results": row(many=True)})


def _single_page(row: type[Serializer[Any]], rows: Any) -> Response:
    return Response({"next": None, "results": row(rows, many=True).data})


def _describe(request: Request, tournament: Tournament) -> dict[str, Any]:
    return TournamentSerializer(tournament, context={"request": request}).data


class TournamentList(generics.ListAPIView[Tournament]):
    queryset = Tournament.objects.none()
    serializer_class = TournamentSerializer

    def get_queryset(self) -> QuerySet[Tournament]:
        return Tournament.objects.visible_to(self.request.user).for_listing()

    @_schema(TournamentSettingsSerializer, TournamentSerializer, 201)
    def post(self, request: Request) -> Response:
        """Create a draft. For organisers."""
        require_creator(request.user)
        settings = validate_api_data(TournamentSettingsSerializer, request)
        tournament = configuration.create_tournament(settings, by=request.user)
        return Response(_describe(request, tournament), status=201)


class TournamentDetail(APIView):
    @_schema(response=TournamentSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_describe(request, get_tournament(request, slug)))

    @_schema(TournamentSettingsSerializer, TournamentSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """After the start, only the name, description, organisers, is_private and held_from can change."""
        tournament = get_own_tournament(request, slug)
        current = _describe(request, tournament)
        settings = validate_api_data(TournamentSettingsSerializer, request, changing=current)
        configuration.update_tournament(tournament, settings, by=request.user)
        return Response(_describe(request, tournament))

    @_schema()
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a draft."""
        configuration.delete_tournament(get_tournament(request, slug), by=request.user)
        return Response(status=204)


class Action(APIView):
    @_schema(response=serializers.TournamentStepSerializer)
    def post(self, request: Request, slug: str, action: str) -> Response:
        """Take this step of the life cycle. For the tournament's organiser."""
        tournament = get_tournament(request, slug)
        warning = lifecycle.apply_action(tournament, action, by=request.user)
        context = {"warning": warning, "request": request}
        return Response(serializers.TournamentStepSerializer(tournament, context=context).data)


class Reveal(APIView):
    @_schema(serializers.TournamentRevealSerializer, TournamentSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Publish the next round that is held back. For the tournament's organiser."""
        tournament = get_tournament(request, slug)
        number = validate_api_data(serializers.TournamentRevealSerializer, request)["round"]
        lifecycle.reveal_round(tournament, number, by=request.user)
        return Response(_describe(request, tournament))


class Forecast(APIView):
    @_schema(response=serializers.TournamentForecastSerializer, parameters=_ENTRANTS)
    def get(self, request: Request, slug: str) -> Response:
        tournament = (get_own_tournament if request.GET.get("entrants") else get_tournament)(request, slug)
        estimate = build_estimate(tournament, get_number(request.GET, "entrants", MAX_ENTRANTS))
        return Response(serializers.TournamentForecastSerializer(estimate).data)


def _serialize_entries(request: Request, tournament: Tournament, entries: Sequence[Entry]) -> Any:
    shown = tournament.entries.for_display().filter(pk__in=[entry.pk for entry in entries])
    own = shown if tournament.is_run_by(request.user) else shown.authored_by(request.user)
    receipts = {receipt.entry.pk: receipt for receipt in build_receipts(tournament, own)}
    return serializers.TournamentEntrySerializer(entries, many=True, context={"receipts": receipts}).data


class EntryList(generics.ListAPIView[Entry]):
    queryset = Entry.objects.none()
    serializer_class = serializers.TournamentEntrySerializer
    page_order = "id"

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        tournament = get_tournament(request, kwargs["slug"])
        page = self.paginate_queryset(tournament.entries.for_display()) or []
        return self.get_paginated_response(_serialize_entries(request, tournament, page))

    @_schema(serializers.TournamentBotSerializer, serializer_class, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Enter your own bot, or change its kept version. The organiser may enter any bot."""
        tournament = get_tournament(request, slug)
        given, user = validate_api_data(serializers.TournamentBotSerializer, request), require_user(request)
        if (bot := Bot.objects.filter(pk=given["bot"]).first()) is None:
            raise RefusedError(f"There is no bot {given['bot']}.")
        if "version" in given:
            entry = registration.enter_version(tournament, bot, given["version"], by=user)
        else:
            [entry] = registration.enter_bots(tournament, [bot], by=user)
        return Response(_serialize_entries(request, tournament, [entry])[0], status=201)


class Extension(APIView):
    @_schema(serializers.TournamentExtensionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Give this entry a later deadline, which the start waits for. For the organiser."""
        entry = generics.get_object_or_404(get_own_tournament(request, slug).entries.all(), pk=pk)
        deadline = validate_api_data(serializers.TournamentExtensionSerializer, request)["deadline"]
        extensions.grant_extension(entry, deadline, by=request.user)
        return Response(status=204)

    @_schema()
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Revoke an extension that has not ended. For the organiser."""
        entry = generics.get_object_or_404(get_own_tournament(request, slug).entries.all(), pk=pk)
        extensions.revoke_extension(entry, by=request.user)
        return Response(status=204)


class Withdraw(APIView):
    @_schema(serializers.TournamentReasonSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For the bot's owner or the organiser. Before the start, it deletes the entry."""
        entry = generics.get_object_or_404(get_tournament(request, slug).entries.all(), pk=pk)
        reason = validate_api_data(serializers.TournamentReasonSerializer, request)["reason"]
        interventions.withdraw(entry, reason, by=request.user)
        return Response(status=204)


class Disqualify(APIView):
    @_schema(serializers.TournamentReasonSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For the organiser, who must give a reason."""
        entry = generics.get_object_or_404(get_tournament(request, slug).entries.all(), pk=pk)
        reason = validate_api_data(serializers.TournamentReasonSerializer, request)["reason"]
        interventions.disqualify(entry, reason, by=request.user)
        return Response(status=204)


class Seeds(APIView):
    @_schema(serializers.TournamentSeedsSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Set the seeding by hand. Entries that are not listed follow in order of entry."""
        tournament = get_tournament(request, slug)
        seeds: dict[int, int | None] = dict.fromkeys(tournament.entries.values_list("pk", flat=True))
        listed = validate_api_data(serializers.TournamentSeedsSerializer, request)["entries"]
        registration.set_seeds(tournament, seeds | {pk: n for n, pk in enumerate(listed, 1)}, by=request.user)
        return Response(status=204)


class InvitationList(generics.ListAPIView[Invitation]):
    """For the organiser."""

    queryset = Invitation.objects.none()
    serializer_class = serializers.TournamentInvitationSerializer
    permission_classes = [IsAuthenticated]
    page_order = "id"

    def get_queryset(self) -> QuerySet[Invitation]:
        return get_own_tournament(self.request, self.kwargs["slug"]).invitations.select_related("user")

    @_schema(serializers.TournamentInviteesSerializer)
    def post(self, request: Request, slug: str) -> Response:
        tournament = get_tournament(request, slug)
        usernames = validate_api_data(serializers.TournamentInviteesSerializer, request)["usernames"]
        registration.invite(tournament, usernames, by=request.user)
        return Response(status=204)


class InvitationDetail(APIView):
    @_schema()
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        registration.uninvite(get_tournament(request, slug), pk, by=request.user)
        return Response(status=204)


class StuckMatchList(APIView):
    permission_classes = [IsAuthenticated]

    @_schema(response=_page_schema(serializers.StuckMatchSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The matches that could not be played, and that block the round. For the organiser."""
        stuck = find_stuck_matches([get_own_tournament(request, slug)])
        return _single_page(serializers.StuckMatchSerializer, stuck)


class Retry(APIView):
    @_schema()
    def post(self, request: Request, slug: str, number: int, table: int) -> Response:
        """Try a stuck match again. For the organiser."""
        interventions.retry_match(get_tournament(request, slug), number, table - 1, by=request.user)
        return Response(status=204)


class Settle(APIView):
    @_schema(serializers.TournamentRulingSerializer)
    def post(self, request: Request, slug: str, number: int, table: int) -> Response:
        """Decide the table of a stuck match by a ruling. For the organiser."""
        tournament = get_tournament(request, slug)
        ruling = validate_api_data(serializers.TournamentRulingSerializer, request)
        interventions.settle_table(tournament, number, table - 1, by=request.user, **ruling)
        return Response(status=204)


class StandingList(APIView):
    @_schema(response=_page_schema(serializers.TournamentStandingSerializer), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> Response:
        """All entrants, best first. Once the state is finished, places 1 to 3 are the podium."""
        return _single_page(serializers.TournamentStandingSerializer, get_scoreboard(request, slug).standings)


class RoundDetail(APIView):
    @_schema(response=serializers.TournamentRoundSerializer, parameters=_PEEK)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """Rounds count from 1. The response is 404 if the round is not paired or its pairings are held."""
        board, matches = get_scoreboard(request, slug), defaultdict(list)
        tables = lookups.get_tables(board, number)
        for table, match in board.fixtures(number).order_by("leg").values_list("table", "match"):
            matches[table].append(match)
        data = {"number": number, "tables": tables, "byes": [each.entry.pk for each in board.byes(number)]}
        return Response(serializers.TournamentRoundSerializer(data, context={"matches": matches}).data)


class Bracket(APIView):
    @_schema(response=_page_schema(serializers.BracketNodeSerializer), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> Response:
        """Each node follows those that feed it. Empty without a knock-out, or until the groups are over."""
        board = get_scoreboard(request, slug)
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
        return _single_page(serializers.BracketNodeSerializer, nodes)


class RulesetDownload(DownloadView):
    @_schema(response=OpenApiTypes.STR, status=(200, "application/toml"))
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The ruleset, as a file for `hotel play --ruleset`."""
        return ruleset_response(slug, format_ruleset(get_tournament(request, slug).ruleset.rules))


class StandingsDownload(DownloadView):
    @_schema(response=OpenApiTypes.STR, status=(200, "text/csv"), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """A row for each entrant."""
        return exports.export_standings(get_scoreboard(request, slug))


class ResultsDownload(DownloadView):
    @_schema(response=OpenApiTypes.STR, status=(200, "text/csv"), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """A row for each entrant at each table."""
        return exports.export_results(get_scoreboard(request, slug))


class ArchiveDownload(DownloadView):
    @_schema(response=OpenApiTypes.BINARY, status=(200, "application/zip"), parameters=_PEEK)
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """The proof archive of a finished tournament, for `hotel verify`."""
        board = get_scoreboard(request, slug)
        is_organiser = board.tournament.is_run_by(request.user)
        throttle_archive(request, exports.count_archived_games(board), is_organiser=is_organiser)
        return exports.export_archive(board)
