from typing import Any

from django.db import transaction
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

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core.downloads import DownloadView, throttle_results
from hotel_platform.core.validation import validate_api_data
from hotel_platform.ladders import serializers
from hotel_platform.ladders.exports import export_response
from hotel_platform.ladders.models import Bench, Ladder, Place, Ruling, Season, Standing, Suspicion
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.rulesets import format_ruleset, ruleset_response
from hotel_platform.ladders.selectors.history import get_rating_history
from hotel_platform.ladders.selectors.ladders import get_ladder, get_season
from hotel_platform.ladders.selectors.record import get_leaderboard
from hotel_platform.ladders.selectors.results import get_head_to_head, get_matches, get_suspicions
from hotel_platform.ladders.services.ladders import create_ladder, delete_ladder, edit_ladder, set_archived
from hotel_platform.ladders.services.moderation import create_ruling, lift_ruling, release_version
from hotel_platform.ladders.services.places import activate_bot, withdraw_bot
from hotel_platform.ladders.services.seasons import apply_season_step

SEASON_PARAMETER = OpenApiParameter(
    "season", int, description="The season's number. The default is the latest."
)
_REVISION = OpenApiParameter("revision", int, description="Of a closed season. The default is the latest.")


class LadderList(generics.ListAPIView[Ladder]):
    queryset = Ladder.objects.none()
    serializer_class = serializers.LadderSerializer
    page_order = "id"

    def get_queryset(self) -> QuerySet[Ladder]:
        visible = Ladder.objects.visible_to(self.request.user)
        return visible.select_related("ruleset").prefetch_related("organisers")

    @extend_schema(request=serializers.NewLadderSerializer, responses={201: serializers.OwnLadderSerializer})
    def post(self, request: Request) -> Response:
        """Create a ladder that you will run. Organisers only."""
        data = validate_api_data(serializers.NewLadderSerializer, request)
        ladder = create_ladder(data["slug"], data, paused=data["paused"], by=require_user(request))
        return Response(serializers.OwnLadderSerializer(ladder).data, status=201)


class LadderDetail(APIView):
    @extend_schema(
        responses=PolymorphicProxySerializer(
            "AnyLadder", [serializers.OwnLadderSerializer, serializers.LadderSerializer], None
        )
    )
    def get(self, request: Request, slug: str) -> Response:
        """Get a ladder's settings. Its organisers also see `invited`."""
        ladder = get_ladder(request, slug)
        if ladder.is_run_by(request.user):
            return Response(serializers.OwnLadderSerializer(ladder).data)
        return Response(serializers.LadderSerializer(ladder).data)

    @extend_schema(request=serializers.LadderUpdateSerializer, responses=serializers.OwnLadderSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change the settings that the request names. The ladder's organisers only."""
        ladder = get_ladder(request, slug)
        require_organiser(ladder, request.user)
        current = serializers.LadderSerializer(ladder).data
        data = validate_api_data(serializers.LadderUpdateSerializer, request, changing=current)
        user, archived = require_user(request), data.pop("archived", ladder.is_archived)
        with transaction.atomic():
            if not archived:
                ladder = set_archived(ladder, False, by=user)
            if data:
                ladder = edit_ladder(ladder, data, by=user)
            if archived:
                ladder = set_archived(ladder, True, by=user)
        return Response(serializers.OwnLadderSerializer(ladder).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a ladder on which no author has played. The ladder's organisers only."""
        delete_ladder(get_ladder(request, slug), by=require_user(request))
        return Response(status=204)


class LadderRuleset(DownloadView):
    @extend_schema(parameters=[SEASON_PARAMETER], responses={(200, "application/toml"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Download the ruleset as a file for `hotel play --ruleset`."""
        season = get_season(request, slug)
        ladder = season.ladder
        ruleset = season.game.ruleset if request.GET.get("season") else ladder.ruleset
        source = ladder.ruleset_source if ruleset == ladder.ruleset else ""
        return ruleset_response(slug, source or format_ruleset(ruleset.rules))


class SeasonExport(DownloadView):
    @extend_schema(
        parameters=[
            SEASON_PARAMETER,
            _REVISION,
            OpenApiParameter("table", str, "path", enum=["standings", "results"]),
            OpenApiParameter("form", str, "path", enum=["csv", "json"]),
        ],
        responses={
            (200, "text/csv"): OpenApiTypes.STR,
            (200, "application/json"): {"type": "array", "items": {"type": "object"}},
        },
    )
    def get(self, request: Request, slug: str, table: str, form: str) -> StreamingHttpResponse:
        """Download all of a season's standings or results as one file. Large results are rate-limited."""
        if table not in ("standings", "results") or form not in ("csv", "json"):
            raise Http404
        season = get_season(request, slug)
        if table == "results":
            matches = get_matches(*season.contest_ids).count()
            throttle_results(request, matches, is_organiser=season.ladder.is_run_by(request.user))
        return export_response(season, get_leaderboard(request, season), table, form)


@extend_schema(parameters=[SEASON_PARAMETER, _REVISION])
class StandingList(generics.ListAPIView[Standing]):
    """The active versions that have played, best first. `low` to `high` is a 95% interval."""

    queryset = Standing.objects.none()
    serializer_class = serializers.StandingSerializer
    page_order = "rank"

    def get_queryset(self) -> Any:
        return get_leaderboard(self.request, get_season(self.request, self.kwargs["slug"]))


class SeasonList(generics.ListAPIView[Season]):
    queryset = Season.objects.none()
    serializer_class = serializers.SeasonSerializer

    def get_queryset(self) -> QuerySet[Season]:
        return get_ladder(self.request, self.kwargs["slug"]).seasons.select_related(
            "ladder__ruleset", "final_ruleset"
        )

    @extend_schema(request=serializers.SeasonStepSerializer, responses=serializers.SeasonSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Pause, freeze or close the latest season, or open the next. The ladder's organisers only."""
        data = validate_api_data(serializers.SeasonStepSerializer, request)
        season = apply_season_step(get_ladder(request, slug), **data, by=require_user(request))
        return Response(serializers.SeasonSerializer(season).data)


class PlaceList(generics.ListAPIView[Place]):
    """Your bots on this ladder. If `version` is null, the newest upload plays."""

    queryset = Place.objects.none()
    serializer_class = serializers.LadderPlaceSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Place]:
        return get_ladder(self.request, self.kwargs["slug"]).places.filter(
            bot__in=Bot.objects.owned_by(self.request.user)
        )


class PlaceDetail(APIView):
    @extend_schema(request=serializers.LadderChoiceSerializer, responses=serializers.LadderPlaceSerializer)
    def put(self, request: Request, slug: str, bot: int) -> Response:
        """Make your bot active, replacing another if necessary. The organisers can then read it."""
        version = validate_api_data(serializers.LadderChoiceSerializer, request)["version"]
        place = activate_bot(
            get_ladder(request, slug), get_object_or_404(Bot, pk=bot), version, by=require_user(request)
        )
        return Response(serializers.LadderPlaceSerializer(place).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, bot: int) -> Response:
        """Withdraw your bot. Its results are kept."""
        withdraw_bot(get_ladder(request, slug), get_object_or_404(Bot, pk=bot), by=require_user(request))
        return Response(status=204)


class RulingList(generics.ListAPIView[Ruling]):
    queryset = Ruling.objects.none()
    serializer_class = serializers.RulingSerializer

    def get_queryset(self) -> QuerySet[Ruling]:
        return Ruling.objects.for_display().filter(
            season__ladder=get_ladder(self.request, self.kwargs["slug"])
        )

    @extend_schema(
        request=serializers.NewLadderRulingSerializer, responses={201: serializers.RulingSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Void a match or disqualify a version, with a public reason. The ladder's organisers only."""
        data = validate_api_data(serializers.NewLadderRulingSerializer, request)
        ruling = create_ruling(get_ladder(request, slug), **data, by=require_user(request))
        return Response(serializers.RulingSerializer(ruling).data, status=201)


class RulingLift(APIView):
    @extend_schema(request=None, responses=serializers.RulingSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Undo a ruling. The ladder's organisers only."""
        ruling = get_object_or_404(Ruling, pk=pk, season__ladder=get_ladder(request, slug))
        lift_ruling(ruling, by=require_user(request))
        return Response(serializers.RulingSerializer(ruling).data)


class BenchList(generics.ListAPIView[Bench]):
    """The versions that are benched on this ladder because they kept faulting."""

    queryset = Bench.objects.none()
    serializer_class = serializers.BenchSerializer

    def get_queryset(self) -> QuerySet[Bench]:
        return get_ladder(self.request, self.kwargs["slug"]).benches.filter(released_at=None)


class BenchDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, version: int) -> Response:
        """Let a benched version play again. The ladder's organisers only."""
        release_version(get_ladder(request, slug), version, by=require_user(request))
        return Response(status=204)


class RatingHistory(APIView):
    @extend_schema(parameters=[SEASON_PARAMETER], responses=serializers.RatingHistorySerializer)
    def get(self, request: Request, slug: str, bot: int) -> Response:
        """Get the rating of the bot's active version over a season, as up to 100 points, oldest first."""
        [points] = get_rating_history(get_season(request, slug), [get_object_or_404(Bot, pk=bot).pk])
        return Response(serializers.RatingHistorySerializer({"points": points}).data)


class HeadToHead(APIView):
    @extend_schema(parameters=[SEASON_PARAMETER], responses=serializers.HeadToHeadSerializer)
    def get(self, request: Request, slug: str, version: int) -> Response:
        """Get a version's record against each opponent."""
        records = get_head_to_head(get_season(request, slug), get_object_or_404(Version, pk=version).pk)
        return Response(serializers.HeadToHeadSerializer({"records": records}).data)


@extend_schema(parameters=[SEASON_PARAMETER])
class SuspicionList(generics.ListAPIView[Suspicion]):
    """Pairs of versions whose payments or results suggest collusion. The ladder's organisers only."""

    queryset = Suspicion.objects.none()
    serializer_class = serializers.SuspicionSerializer
    permission_classes = [IsAuthenticated]
    page_order = "id"

    def get_queryset(self) -> QuerySet[Suspicion]:
        season = get_season(self.request, self.kwargs["slug"])
        require_organiser(season.ladder, self.request.user)
        return get_suspicions(season)
