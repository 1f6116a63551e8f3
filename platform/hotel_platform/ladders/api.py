from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, PolymorphicProxySerializer, extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.authentication import user_of
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.core.submitted import validated
from hotel_platform.ladders import benching, editing, places, rulings
from hotel_platform.ladders import serializers as shapes
from hotel_platform.ladders.access import find_ladder, find_season, require_organiser
from hotel_platform.ladders.exports import export
from hotel_platform.ladders.feeders import suspicions_of
from hotel_platform.ladders.head_to_head import records_of
from hotel_platform.ladders.history import history_of
from hotel_platform.ladders.models import Bench, Ladder, Place, Ruling, Season, Standing, Suspicion
from hotel_platform.ladders.rulesets import ruleset_download, ruleset_text
from hotel_platform.ladders.seasons import change_season

_REFUSED = {"4XX": RefusalSerializer}
_SEASON = OpenApiParameter("season", int, description="Its number. The default is the latest.")


class Ladders(generics.ListAPIView[Ladder]):
    queryset = Ladder.objects.select_related("ruleset").prefetch_related("organisers")
    serializer_class = shapes.LadderSerializer
    page_order = "id"

    @extend_schema(
        request=shapes.NewLadderSerializer, responses={201: shapes.OwnLadderSerializer, **_REFUSED}
    )
    def post(self, request: Request) -> Response:
        """Create a ladder, which you then run. For organisers."""
        given = validated(shapes.NewLadderSerializer, request)
        ladder = editing.create_ladder(given["slug"], given, paused=given["paused"], by=user_of(request))
        return Response(shapes.OwnLadderSerializer(ladder).data, status=201)


class LadderDetail(APIView):
    @extend_schema(
        responses=PolymorphicProxySerializer(
            "AnyLadder", [shapes.OwnLadderSerializer, shapes.LadderSerializer], None
        )
    )
    def get(self, request: Request, slug: str) -> Response:
        """Its organisers also get `invited`."""
        ladder = find_ladder(slug)
        shape = shapes.OwnLadderSerializer if ladder.is_run_by(request.user) else shapes.LadderSerializer
        return Response(shape(ladder).data)

    @extend_schema(
        request=shapes.LadderChangesSerializer, responses={200: shapes.OwnLadderSerializer, **_REFUSED}
    )
    def patch(self, request: Request, slug: str) -> Response:
        """Change the settings that are sent. For its organisers."""
        ladder = find_ladder(slug)
        require_organiser(ladder, request.user)
        given = validated(
            shapes.LadderChangesSerializer, request, changing=shapes.LadderSerializer(ladder).data
        )
        ladder = editing.edit_ladder(ladder, given, by=user_of(request))
        return Response(shapes.OwnLadderSerializer(ladder).data)


class Download(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The address says what comes, whatever the client says that it accepts."""
        return super().perform_content_negotiation(request, force=True)


class LadderRuleset(Download):
    @extend_schema(responses={(200, "application/toml"): OpenApiTypes.STR, **_REFUSED})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The ruleset, as a file for `hotel play --ruleset`."""
        ladder = find_ladder(slug)
        return ruleset_download(slug, ladder.ruleset_source or ruleset_text(ladder.ruleset.rules))


class Export(Download):
    @extend_schema(
        parameters=[
            _SEASON,
            OpenApiParameter("table", str, "path", enum=["standings", "results"]),
            OpenApiParameter("form", str, "path", enum=["csv", "json"]),
        ],
        responses={
            (200, "text/csv"): OpenApiTypes.STR,
            (200, "application/json"): {"type": "array", "items": {"type": "object"}},
            **_REFUSED,
        },
    )
    def get(self, request: Request, slug: str, table: str, form: str) -> StreamingHttpResponse:
        """All of a season's standings or results, in one file."""
        if table not in ("standings", "results") or form not in ("csv", "json"):
            raise Http404
        return export(find_season(request, slug), table, form)


@extend_schema(parameters=[_SEASON])
class Standings(generics.ListAPIView[Standing]):
    """The active versions that have played, best first. `low` to `high` is a 95% interval."""

    queryset = Standing.objects.none()
    serializer_class = shapes.StandingSerializer
    page_order = "rank"

    def get_queryset(self) -> QuerySet[Standing]:
        return find_season(self.request, self.kwargs["slug"]).standings.board()


class Seasons(generics.ListAPIView[Season]):
    queryset = Season.objects.none()
    serializer_class = shapes.SeasonSerializer

    def get_queryset(self) -> QuerySet[Season]:
        return find_ladder(self.kwargs["slug"]).seasons.all()

    @extend_schema(request=shapes.SeasonStepSerializer, responses={200: shapes.SeasonSerializer, **_REFUSED})
    def post(self, request: Request, slug: str) -> Response:
        """Take the latest season a step on, or open the next. For the ladder's organisers."""
        given = validated(shapes.SeasonStepSerializer, request)
        return Response(
            shapes.SeasonSerializer(change_season(find_ladder(slug), **given, by=user_of(request))).data
        )


class Places(generics.ListAPIView[Place]):
    """Your bots on this ladder. A null `version` follows the newest upload."""

    queryset = Place.objects.none()
    serializer_class = shapes.LadderPlaceSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Place]:
        return find_ladder(self.kwargs["slug"]).places.filter(bot__in=Bot.objects.owned_by(self.request.user))


class PlaceDetail(APIView):
    @extend_schema(
        request=shapes.LadderChoiceSerializer, responses={200: shapes.LadderPlaceSerializer, **_REFUSED}
    )
    def put(self, request: Request, slug: str, bot: int) -> Response:
        """Make your bot active, in place of another if need be. The organisers can then read it."""
        version = validated(shapes.LadderChoiceSerializer, request)["version"]
        place = places.activate(
            find_ladder(slug), get_object_or_404(Bot, pk=bot), version, by=user_of(request)
        )
        return Response(shapes.LadderPlaceSerializer(place).data)

    @extend_schema(responses={204: None, **_REFUSED})
    def delete(self, request: Request, slug: str, bot: int) -> Response:
        """Withdraw your bot. Its results stay."""
        places.withdraw(find_ladder(slug), get_object_or_404(Bot, pk=bot), by=user_of(request))
        return Response(status=204)


class Rulings(generics.ListAPIView[Ruling]):
    queryset = Ruling.objects.none()
    serializer_class = shapes.RulingSerializer

    def get_queryset(self) -> QuerySet[Ruling]:
        return Ruling.objects.for_display().filter(season__ladder=find_ladder(self.kwargs["slug"]))

    @extend_schema(
        request=shapes.NewLadderRulingSerializer, responses={201: shapes.RulingSerializer, **_REFUSED}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Void a match or disqualify a version, with a public reason. For the ladder's organisers."""
        given = validated(shapes.NewLadderRulingSerializer, request)
        ruling = rulings.make_ruling(find_ladder(slug), **given, by=user_of(request))
        return Response(shapes.RulingSerializer(ruling).data, status=201)


class RulingLift(APIView):
    @extend_schema(request=None, responses={200: shapes.RulingSerializer, **_REFUSED})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Take a ruling back. For the ladder's organisers."""
        ruling = get_object_or_404(Ruling, pk=pk, season__ladder__slug=slug)
        rulings.lift_ruling(ruling, by=user_of(request))
        return Response(shapes.RulingSerializer(ruling).data)


class Benches(generics.ListAPIView[Bench]):
    """The versions that are benched here for their faults."""

    queryset = Bench.objects.none()
    serializer_class = shapes.BenchSerializer

    def get_queryset(self) -> QuerySet[Bench]:
        return find_ladder(self.kwargs["slug"]).benches.filter(released_at=None)


class BenchDetail(APIView):
    @extend_schema(responses={204: None, **_REFUSED})
    def delete(self, request: Request, slug: str, version: int) -> Response:
        """Let a benched version play again. For the ladder's organisers."""
        benching.release(find_ladder(slug), version, by=user_of(request))
        return Response(status=204)


class History(APIView):
    @extend_schema(parameters=[_SEASON], responses={200: shapes.RatingHistorySerializer, **_REFUSED})
    def get(self, request: Request, slug: str, bot: int) -> Response:
        """The rating of the bot's active version through a season: at most 100 points, oldest first."""
        [points] = history_of(find_season(request, slug), [get_object_or_404(Bot, pk=bot).pk])
        return Response(shapes.RatingHistorySerializer({"points": points}).data)


class HeadToHead(APIView):
    @extend_schema(parameters=[_SEASON], responses={200: shapes.HeadToHeadSerializer, **_REFUSED})
    def get(self, request: Request, slug: str, version: int) -> Response:
        """A version's record against each opponent."""
        records = records_of(find_season(request, slug), get_object_or_404(Version, pk=version).pk)
        return Response(shapes.HeadToHeadSerializer({"records": records}).data)


@extend_schema(parameters=[_SEASON])
class Feeders(generics.ListAPIView[Suspicion]):
    """Pairs whose payments or results together are out of line. For the ladder's organisers."""

    queryset = Suspicion.objects.none()
    serializer_class = shapes.SuspicionSerializer
    permission_classes = [IsAuthenticated]
    page_order = "id"

    def get_queryset(self) -> QuerySet[Suspicion]:
        season = find_season(self.request, self.kwargs["slug"])
        require_organiser(season.ladder, self.request.user)
        return suspicions_of(season)
