from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bosses.leagues import get_progress
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.selectors import get_bosses
from hotel_platform.bosses.serializers import (
    BossListSerializer,
    DuelSerializer,
    LeagueProgressListSerializer,
    NewBossListSerializer,
)
from hotel_platform.bosses.services.comparisons import MARGIN, MAX_DEALS
from hotel_platform.bosses.services.lists import set_bosses
from hotel_platform.bots.models import Version
from hotel_platform.core.validation import validate_api_data
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder, get_season


def _show(bosses: list[Version]) -> Response:
    return Response(BossListSerializer({"bosses": bosses, "margin": MARGIN, "max_deals": MAX_DEALS}).data)


class LadderBosses(APIView):
    @extend_schema(responses=BossListSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The ladder's bosses. With `season`, those of that season."""
        season = get_season(request, slug)
        return _show(get_bosses(season.ladder, season if request.GET.get("season") else None))

    @extend_schema(request=NewBossListSerializer, responses=BossListSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Replace the list. An empty one turns leagues off. The ladder's organisers only."""
        ladder, user = get_ladder(request, slug), require_user(request)
        require_organiser(ladder, user)
        set_bosses(ladder, validate_api_data(NewBossListSerializer, request)["bosses"], by=user)
        return _show(get_bosses(ladder))


class OwnLeague(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=LeagueProgressListSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """For each of your active versions: your league, the next boss, and the duel with it."""
        rows = get_progress(request.user, [get_season(request, slug)])
        return Response(LeagueProgressListSerializer({"results": rows}).data)


class DuelList(generics.ListAPIView[Duel]):
    """Your duels, or all for the ladder's organisers. `low` to `high` is a 90% interval of `difference`."""

    queryset = Duel.objects.none()
    serializer_class = DuelSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Duel]:
        season = get_season(self.request, self.kwargs["slug"])
        return season.duels.visible_to(self.request.user).for_display()
