from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_engine.ruleset import MAX_SEATS
from hotel_platform.accounts.authentication import user_of
from hotel_platform.challenges.comparisons import MARGIN, compare, end
from hotel_platform.challenges.models import Challenge, Comparison, ComparisonOutcome
from hotel_platform.challenges.services import challenge
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.core.serializers import PageField
from hotel_platform.core.submitted import validated
from hotel_platform.ladders.models import MAIN
from hotel_platform.ladders.serializers import id_field


class ChallengeSerializer(serializers.ModelSerializer[Challenge]):
    url = PageField()

    class Meta:
        model = Challenge
        fields = ["id", "match", "created_at", "url"]


class NewChallengeSerializer(serializers.Serializer[Any]):
    version = id_field(help_text="One of yours.")
    opponents = serializers.ListField(child=id_field(), max_length=MAX_SEATS - 1, help_text="Versions.")
    ladder = serializers.CharField(default=MAIN, help_text="Whose ruleset, deals and limits apply.")


class ComparisonSerializer(serializers.ModelSerializer[Comparison]):
    ruleset = serializers.CharField(source="ruleset.name")
    url = PageField()

    class Meta:
        model = Comparison
        fields = [
            *("id", "new", "old", "ruleset", "margin", "max_deals"),
            *("outcome", "deals", "difference", "low", "high", "created_at", "url"),
        ]


class NewComparisonSerializer(serializers.Serializer[Any]):
    new = id_field()
    old = id_field()
    ladder = serializers.CharField(default=MAIN, help_text="Whose ruleset and limits apply.")
    margin = serializers.FloatField(default=MARGIN, help_text="The least gain that must not be missed.")


class Challenges(generics.ListAPIView[Challenge]):
    """Those that you asked for."""

    queryset = Challenge.objects.none()
    serializer_class = ChallengeSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Challenge]:
        return user_of(self.request).challenges.select_related("match")

    @extend_schema(
        request=NewChallengeSerializer, responses={201: ChallengeSerializer, "4XX": RefusalSerializer}
    )
    def post(self, request: Request) -> Response:
        """Ask for an unrated match."""
        made = challenge(**validated(NewChallengeSerializer, request), by=user_of(request))
        return Response(ChallengeSerializer(made).data, status=201)


class OwnComparisons(generics.GenericAPIView[Comparison]):
    """Yours and your teams'. `low` to `high` is a 90% interval of `difference`, in points per game."""

    queryset = Comparison.objects.none()
    serializer_class = ComparisonSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Comparison]:
        return Comparison.objects.of(self.request.user)


class Comparisons(OwnComparisons, generics.ListAPIView[Comparison]):
    @extend_schema(
        request=NewComparisonSerializer, responses={201: ComparisonSerializer, "4XX": RefusalSerializer}
    )
    def post(self, request: Request) -> Response:
        """Test whether one of your versions is stronger than another."""
        made = compare(**validated(NewComparisonSerializer, request), by=user_of(request))
        return Response(ComparisonSerializer(made).data, status=201)


class ComparisonDetail(OwnComparisons, generics.RetrieveAPIView[Comparison]):
    pass


class ComparisonCancel(APIView):
    @extend_schema(request=None, responses={200: ComparisonSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Stop the test where it is."""
        comparison = get_object_or_404(Comparison.objects.of(request.user), pk=pk)
        end(comparison, ComparisonOutcome.CANCELLED)
        return Response(ComparisonSerializer(comparison).data)
