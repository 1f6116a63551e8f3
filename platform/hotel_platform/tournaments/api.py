"""The routes that set a tournament up and steer it."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.authentication import user_of
from hotel_platform.bots.models import Bot
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.submitted import validated
from hotel_platform.ladders.api import Download
from hotel_platform.ladders.rulesets import ruleset_download, ruleset_text
from hotel_platform.tournaments import life_cycle, registration, serializers, setting_up, trouble
from hotel_platform.tournaments.changes import require_organiser
from hotel_platform.tournaments.estimates import estimate
from hotel_platform.tournaments.finding import find_tournament
from hotel_platform.tournaments.forms import number_of
from hotel_platform.tournaments.models import Entry, Invitation, Tournament
from hotel_platform.tournaments.serializers import TournamentSerializer, TournamentSettingsSerializer
from hotel_scoring.tournaments.plan import MAX_ENTRANTS

Method = TypeVar("Method", bound=Callable[..., Any])


def described(
    request: Any = None, answer: Any = None, status: int = 200, **more: Any
) -> Callable[[Method], Method]:
    responses = {status if answer else 204: answer, "4XX": RefusalSerializer}
    return extend_schema(request=request, responses=responses, **more)


class Tournaments(generics.ListAPIView[Tournament]):
    queryset = Tournament.objects.none()
    serializer_class = TournamentSerializer

    def get_queryset(self) -> QuerySet[Tournament]:
        return Tournament.objects.visible_to(self.request.user).for_lists()

    @described(TournamentSettingsSerializer, TournamentSerializer, 201)
    def post(self, request: Request) -> Response:
        """Create a draft. For organisers."""
        setting_up.require_creator(request.user)
        settings = validated(TournamentSettingsSerializer, request)
        tournament = setting_up.create_tournament(settings, by=request.user)
        return Response(TournamentSerializer(tournament).data, status=201)


class TournamentDetail(APIView):
    @described(answer=TournamentSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(TournamentSerializer(find_tournament(request, slug)).data)

    @described(TournamentSettingsSerializer, TournamentSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """After the start, only the name, description, is_private and held_from can change."""
        tournament = find_tournament(request, slug)
        require_organiser(tournament, request.user)
        settings = validated(
            TournamentSettingsSerializer, request, changing=TournamentSerializer(tournament).data
        )
        setting_up.edit_tournament(tournament, settings, by=request.user)
        return Response(TournamentSerializer(tournament).data)

    @described()
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a draft."""
        setting_up.delete_tournament(find_tournament(request, slug), by=request.user)
        return Response(status=204)


class Action(APIView):
    @described(answer=TournamentSerializer)
    def post(self, request: Request, slug: str, action: str) -> Response:
        """Take this step of the life cycle. For the tournament's organiser."""
        tournament = find_tournament(request, slug)
        life_cycle.act(tournament, action, by=request.user)
        return Response(TournamentSerializer(tournament).data)


class Reveal(APIView):
    @described(serializers.TournamentRevealSerializer, TournamentSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Show the next round that is held back. For the tournament's organiser."""
        tournament = find_tournament(request, slug)
        number = validated(serializers.TournamentRevealSerializer, request)["round"]
        life_cycle.reveal(tournament, number, by=request.user)
        return Response(TournamentSerializer(tournament).data)


class TournamentRuleset(Download):
    @extend_schema(responses={(200, "application/toml"): OpenApiTypes.STR, "4XX": RefusalSerializer})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The ruleset, as a file for `hotel play --ruleset`."""
        return ruleset_download(slug, ruleset_text(find_tournament(request, slug).ruleset.rules))


class Forecast(APIView):
    @described(
        answer=serializers.TournamentForecastSerializer,
        parameters=[
            OpenApiParameter("entrants", int, description="For the organiser: a field of this size.")
        ],
    )
    def get(self, request: Request, slug: str) -> Response:
        tournament, size = find_tournament(request, slug), request.GET.get("entrants")
        if size:
            require_organiser(tournament, request.user)
        found = estimate(tournament, number_of(size, "entrants", MAX_ENTRANTS) if size else None)
        return Response(serializers.TournamentForecastSerializer(found).data)


class Entries(generics.ListAPIView[Entry]):
    queryset = Entry.objects.none()
    serializer_class = serializers.TournamentEntrySerializer
    page_order = "id"

    def get_queryset(self) -> QuerySet[Entry]:
        return find_tournament(self.request, self.kwargs["slug"]).entries.for_display()

    @described(serializers.TournamentBotSerializer, serializer_class, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Enter a bot of your own. The organiser may enter any, house bots too."""
        tournament, pk = (
            find_tournament(request, slug),
            validated(serializers.TournamentBotSerializer, request)["bot"],
        )
        if (bot := Bot.objects.filter(pk=pk).first()) is None:
            raise RefusedError(f"There is no bot {pk}.")
        [entry] = registration.enter(tournament, [bot], by=user_of(request))
        return Response(self.get_serializer(entry).data, status=201)


class Withdraw(APIView):
    @described(serializers.TournamentReasonSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For the bot's owner or the organiser. Before the start, it removes the entry."""
        entry = generics.get_object_or_404(find_tournament(request, slug).entries.all(), pk=pk)
        trouble.withdraw(entry, by=request.user, **validated(serializers.TournamentReasonSerializer, request))
        return Response(status=204)


class Disqualify(APIView):
    @described(serializers.TournamentReasonSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For the organiser, who must give a reason."""
        entry = generics.get_object_or_404(find_tournament(request, slug).entries.all(), pk=pk)
        trouble.disqualify(
            entry, by=request.user, **validated(serializers.TournamentReasonSerializer, request)
        )
        return Response(status=204)


class Seeds(APIView):
    @described(serializers.TournamentSeedsSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Seed by hand. Entries that are left out follow in the order they came."""
        tournament = find_tournament(request, slug)
        seeds: dict[int, int | None] = dict.fromkeys(tournament.entries.values_list("pk", flat=True))
        listed = validated(serializers.TournamentSeedsSerializer, request)["entries"]
        registration.seed_by_hand(
            tournament, seeds | {pk: n for n, pk in enumerate(listed, 1)}, by=request.user
        )
        return Response(status=204)


class Invitations(generics.ListAPIView[Invitation]):
    """For the organiser."""

    queryset = Invitation.objects.none()
    serializer_class = serializers.TournamentInvitationSerializer
    permission_classes = [IsAuthenticated]
    page_order = "id"

    def get_queryset(self) -> QuerySet[Invitation]:
        tournament = find_tournament(self.request, self.kwargs["slug"])
        require_organiser(tournament, self.request.user)
        return tournament.invitations.select_related("user")

    @described(serializers.TournamentInviteesSerializer)
    def post(self, request: Request, slug: str) -> Response:
        tournament = find_tournament(request, slug)
        registration.invite(
            tournament, by=request.user, **validated(serializers.TournamentInviteesSerializer, request)
        )
        return Response(status=204)


class InvitationDetail(APIView):
    @described()
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        registration.uninvite(find_tournament(request, slug), pk, by=request.user)
        return Response(status=204)


class Retry(APIView):
    @described()
    def post(self, request: Request, slug: str, number: int, table: int) -> Response:
        """Try a stuck match again. For the organiser."""
        trouble.retry(find_tournament(request, slug), number, table - 1, by=request.user)
        return Response(status=204)


class Settle(APIView):
    @described(serializers.TournamentRulingSerializer)
    def post(self, request: Request, slug: str, number: int, table: int) -> Response:
        """Decide the table of a stuck match by a ruling. For the organiser."""
        tournament, ruling = (
            find_tournament(request, slug),
            validated(serializers.TournamentRulingSerializer, request),
        )
        trouble.settle(tournament, number, table - 1, by=request.user, **ruling)
        return Response(status=204)
