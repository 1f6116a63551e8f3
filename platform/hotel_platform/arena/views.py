from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from hotel_platform.arena.selectors import get_featured_game
from hotel_platform.ladders.models import MAIN_SLUG, Ladder


def home(request: HttpRequest) -> HttpResponse:
    ladder = get_object_or_404(Ladder, slug=MAIN_SLUG)
    context = {
        "ladder": ladder,
        "leaders": ladder.latest_season().standings.leaderboard()[:10],
        "featured": get_featured_game(),
    }
    return render(request, "arena/home.html", context)


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Redis is not checked, because the site works without it and no job is lost."""
    try:
        Ladder.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})
