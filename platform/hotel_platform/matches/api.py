from django.db.models import Prefetch
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_engine import replay_to_dict
from hotel_platform.matches.filters import GameFilter, MatchFilter
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.replays import find_game, logs_for, replay_of
from hotel_platform.matches.serializers import GameLogsSerializer, GameSerializer, MatchSerializer


class Matches(generics.ListAPIView[Match]):
    queryset = Match.objects.for_display()
    serializer_class = MatchSerializer
    filterset_class = MatchFilter


class MatchDetail(generics.RetrieveAPIView[Match]):
    queryset = Matches.queryset
    serializer_class = MatchSerializer


class Games(generics.ListAPIView[Game]):
    queryset = Game.objects.defer("decisions").prefetch_related(Prefetch("match", Matches.queryset))
    serializer_class = GameSerializer
    filterset_class = GameFilter


class GameDetail(generics.RetrieveAPIView[Game]):
    queryset = Games.queryset
    serializer_class = GameSerializer


class GameReplay(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """The replay file, as `hotel verify` and `hotel view` read it."""
        return Response(replay_to_dict(replay_of(find_game(pk))))


class GameLogs(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=GameLogsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Output, notes and think times of your own seats. An organiser gets every seat's."""
        return Response(GameLogsSerializer({"seats": logs_for(find_game(pk), request.user)}).data)
