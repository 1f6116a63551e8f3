from django.contrib.auth.decorators import login_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from hotel_platform.accounts.authentication import organiser_of
from hotel_platform.arena.featured import featured_game
from hotel_platform.ladders.models import MAIN, Ladder


def home(request: HttpRequest) -> HttpResponse:
    ladder = get_object_or_404(Ladder, slug=MAIN)
    context = {
        "ladder": ladder,
        "leaders": ladder.latest_season().standings.board()[:10],
        "featured": featured_game(),
    }
    return render(request, "arena/home.html", context)


@login_required
def organise(request: HttpRequest) -> HttpResponse:
    organiser_of(request)
    return render(request, "arena/organise.html")


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Redis is not asked: without it the site still works, and nothing is lost."""
    try:
        Ladder.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})
