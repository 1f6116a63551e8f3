from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_engine import replay_to_dict
from hotel_platform.core.serializers import RefusalSerializer
from hotel_platform.matches.filters import ApiMatchFilter, GameFilter
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.selectors import get_game_or_404, load_logs, load_replay
from hotel_platform.matches.serializers import GameLogsSerializer, GameSerializer, MatchSerializer


class _VisibleMatches(generics.GenericAPIView[Match]):
    queryset = Match.objects.none()  # The schema generator reads the model from this.
    serializer_class = MatchSerializer

    def get_queryset(self) -> QuerySet[Match]:
        return Match.objects.visible_to(self.request.user).for_display()


class MatchList(_VisibleMatches, generics.ListAPIView[Match]):
    filterset_class = ApiMatchFilter


class MatchDetail(_VisibleMatches, generics.RetrieveAPIView[Match]):
    pass


class _VisibleGames(generics.GenericAPIView[Game]):
    queryset = Game.objects.none()
    serializer_class = GameSerializer

    def get_queryset(self) -> QuerySet[Game]:
        return Game.objects.visible_to(self.request.user).defer("decisions").with_match()


class GameList(_VisibleGames, generics.ListAPIView[Game]):
    filterset_class = GameFilter


class GameDetail(_VisibleGames, generics.RetrieveAPIView[Game]):
    pass


class GameReplay(APIView):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, 410: RefusalSerializer})
    def get(self, request: Request, pk: int) -> Response:
        """The replay file, as `hotel verify` and `hotel view` read it."""
        return Response(replay_to_dict(load_replay(get_game_or_404(pk, request.user))))


class GameLogs(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={200: GameLogsSerializer, 410: RefusalSerializer})
    def get(self, request: Request, pk: int) -> Response:
        """Output, notes and think times of your own seats. An organiser gets every seat's."""
        logs = load_logs(get_game_or_404(pk, request.user), request.user)
        return Response(GameLogsSerializer({"seats": logs}).data)
