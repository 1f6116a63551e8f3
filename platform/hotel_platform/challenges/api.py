from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.challenges.models import Challenge, Comparison, ComparisonOutcome
from hotel_platform.challenges.serializers import (
    ChallengeSerializer,
    ComparisonSerializer,
    NewChallengeSerializer,
    NewComparisonSerializer,
)
from hotel_platform.challenges.services import create_challenge, end_comparison, start_comparison
from hotel_platform.core.validation import validate_api_data


class ChallengeList(generics.ListAPIView[Challenge]):
    """The challenges that you have requested."""

    queryset = Challenge.objects.none()
    serializer_class = ChallengeSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Challenge]:
        return require_user(self.request).challenges.select_related("match")

    @extend_schema(request=NewChallengeSerializer, responses={201: ChallengeSerializer})
    def post(self, request: Request) -> Response:
        """Request an unrated match."""
        created = create_challenge(
            **validate_api_data(NewChallengeSerializer, request), by=require_user(request)
        )
        return Response(ChallengeSerializer(created).data, status=201)


class ComparisonView(generics.GenericAPIView[Comparison]):
    """Your and your teams' tests. `low` to `high` is a 90% interval of `difference`, the gain per game."""

    queryset = Comparison.objects.none()
    serializer_class = ComparisonSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Comparison]:
        return Comparison.objects.visible_to(self.request.user)


class ComparisonList(ComparisonView, generics.ListAPIView[Comparison]):
    @extend_schema(request=NewComparisonSerializer, responses={201: ComparisonSerializer})
    def post(self, request: Request) -> Response:
        """Test whether one of your versions is stronger than another, a rival's or a house bot."""
        created = start_comparison(
            **validate_api_data(NewComparisonSerializer, request), by=require_user(request)
        )
        return Response(ComparisonSerializer(created).data, status=201)


class ComparisonDetail(ComparisonView, generics.RetrieveAPIView[Comparison]):
    pass


class ComparisonCancel(APIView):
    @extend_schema(request=None, responses=ComparisonSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Stop the test without a verdict."""
        comparison = get_object_or_404(Comparison.objects.visible_to(request.user), pk=pk)
        end_comparison(comparison, ComparisonOutcome.CANCELLED)
        return Response(ComparisonSerializer(comparison).data)
