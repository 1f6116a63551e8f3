from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.paging import page_of
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.filters import MatchFilter, contest_choices
from hotel_platform.matches.models import Match
from hotel_platform.matches.replays import find_game, viewer_data_for


def matches(request: HttpRequest) -> HttpResponse:
    every = Match.objects.visible_to(request.user).for_display()
    chosen = MatchFilter(request.GET, every if request.GET.get("status") else every.not_cancelled())
    if not chosen.is_valid():
        raise RefusedError(f"Matches cannot be filtered by that {' and '.join(chosen.errors)}.")
    context = {
        "page": page_of(chosen.qs, request, size=25),
        "states": JobState.choices,
        "contests": contest_choices(request.GET),
    }
    return render(request, "matches/list.html", context)


def match(request: HttpRequest, pk: int) -> HttpResponse:
    match = get_object_or_404(Match.objects.visible_to(request.user).for_display(), pk=pk)
    context = {
        "match": match,
        "deals": match.games_by_deal(),
        "may_manage": Version.objects.managed_by(request.user).filter(entrants__match=match).exists(),
    }
    return render(request, "matches/match.html", context)


def game(request: HttpRequest, pk: int) -> HttpResponse:
    game = find_game(pk, request.user)
    if game.is_pruned:
        seats = sorted(zip(game.places, game.seated, strict=True), key=lambda seat: seat[0])
        return render(request, "matches/pruned.html", {"game": game, "seats": seats}, status=410)
    return render(request, "matches/game.html", {"game": game})


@gzip_page
@cache_control(private=True, no_cache=True)
def viewer_data(request: HttpRequest, pk: int) -> JsonResponse:
    return JsonResponse(
        viewer_data_for(find_game(pk, request.user), request.user),
        json_dumps_params={"separators": (",", ":")},
    )
