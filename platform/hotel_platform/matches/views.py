from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.pagination import paginate
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.filters import MatchFilter, get_contest_choices
from hotel_platform.matches.models import Match
from hotel_platform.matches.selectors import build_viewer_data, get_game_or_404


def matches(request: HttpRequest) -> HttpResponse:
    visible = Match.objects.visible_to(request.user).for_display()
    filtered = MatchFilter(request.GET, visible if request.GET.get("status") else visible.not_cancelled())
    if not filtered.is_valid():
        raise RefusedError(f"Matches cannot be filtered by that {' and '.join(filtered.errors)}.")
    context = {
        "page": paginate(filtered.qs, request, size=25),
        "states": JobState.choices,
        "contests": get_contest_choices(request.GET),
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
    game = get_game_or_404(pk, request.user)
    if game.is_pruned:
        return render(request, "matches/pruned.html", {"game": game}, status=410)
    return render(request, "matches/game.html", {"game": game})


@gzip_page
@cache_control(private=True, no_cache=True)
def viewer_data(request: HttpRequest, pk: int) -> JsonResponse:
    return JsonResponse(
        build_viewer_data(get_game_or_404(pk, request.user), request.user),
        json_dumps_params={"separators": (",", ":")},
    )
