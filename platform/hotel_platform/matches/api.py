from django.db.models import Prefetch, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_engine import replay_to_dict
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.matches.filters import GameFilter, MatchFilter
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.replays import find_game, logs_for, replay_of
from hotel_platform.matches.serializers import GameLogsSerializer, GameSerializer, MatchSerializer


class _VisibleMatches(generics.GenericAPIView[Match]):
    serializer_class = MatchSerializer

    def get_queryset(self) -> QuerySet[Match]:
        return Match.objects.visible_to(self.request.user).for_display()


class Matches(_VisibleMatches, generics.ListAPIView[Match]):
    queryset = Match.objects.none()
    filterset_class = MatchFilter


class MatchDetail(_VisibleMatches, generics.RetrieveAPIView[Match]):
    queryset = Match.objects.none()


class _VisibleGames(generics.GenericAPIView[Game]):
    serializer_class = GameSerializer

    def get_queryset(self) -> QuerySet[Game]:
        games = Game.objects.visible_to(self.request.user).defer("decisions")
        return games.prefetch_related(Prefetch("match", Match.objects.for_display()))


class Games(_VisibleGames, generics.ListAPIView[Game]):
    queryset = Game.objects.none()
    filterset_class = GameFilter


class GameDetail(_VisibleGames, generics.RetrieveAPIView[Game]):
    queryset = Game.objects.none()


class GameReplay(APIView):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, 410: RefusalSerializer})
    def get(self, request: Request, pk: int) -> Response:
        """The replay file, as `hotel verify` and `hotel view` read it."""
        return Response(replay_to_dict(replay_of(find_game(pk, request.user))))


class GameLogs(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={200: GameLogsSerializer, 410: RefusalSerializer})
    def get(self, request: Request, pk: int) -> Response:
        """Output, notes and think times of your own seats. An organiser gets every seat's."""
        logs = logs_for(find_game(pk, request.user), request.user)
        return Response(GameLogsSerializer({"seats": logs}).data)
