"""The page and the API routes on which a ladder's organisers invite classes to it."""

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes.forms import ClassChoiceForm
from hotel_platform.classes.models import Classroom
from hotel_platform.classes.serializers import InvitedClassSerializer
from hotel_platform.classes.services.ladders import invite_class, uninvite_class
from hotel_platform.core.serializers import RefusalSerializer
from hotel_platform.core.validation import validate_api_data, validate_form_data
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder


def _get_own_ladder(request: HttpRequest, slug: str) -> Ladder:
    ladder = get_ladder(request, slug)
    require_organiser(ladder, request.user)
    return ladder


@login_required
def invited_classes(request: HttpRequest, slug: str) -> HttpResponse:
    ladder, user = _get_own_ladder(request, slug), require_user(request)
    if request.method == "POST":
        invite_class(ladder, validate_form_data(ClassChoiceForm, request)["id"], by=user)
        return redirect("ladder-classes", slug)
    context = {
        "ladder": ladder,
        "invited": ladder.classes.order_by("name"),
        "others": Classroom.objects.run_by(user).exclude(ladders=ladder).order_by("name"),
    }
    return render(request, "classes/ladder_classes.html", context)


@require_POST
@login_required
def uninvite(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    uninvite_class(get_ladder(request, slug), pk, by=require_user(request))
    return redirect("ladder-classes", slug)


class InvitedClassList(generics.ListAPIView[Classroom]):
    """The classes whose members are invited to this ladder. The ladder's organisers only."""

    permission_classes = [IsAuthenticated]
    queryset = Classroom.objects.none()
    serializer_class = InvitedClassSerializer

    def get_queryset(self) -> QuerySet[Classroom]:
        return _get_own_ladder(self.request, self.kwargs["slug"]).classes.all()

    @extend_schema(responses={201: InvitedClassSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Invite a class that you run, including whoever joins it later."""
        ladder = _get_own_ladder(request, slug)
        class_id = validate_api_data(InvitedClassSerializer, request)["id"]
        classroom = invite_class(ladder, class_id, by=require_user(request))
        return Response(self.get_serializer(classroom).data, status=201)


class InvitedClassDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """End a class's invitation. The ladder's organisers only."""
        uninvite_class(get_ladder(request, slug), pk, by=require_user(request))
        return Response(status=204)
