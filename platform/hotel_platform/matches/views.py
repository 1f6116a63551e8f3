from typing import Final

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from hotel_platform.bots.models import Bot, Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.pagination import paginate
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.filters import MatchFilter, MatchOutcome, get_contest_choices
from hotel_platform.matches.models import Match
from hotel_platform.matches.selectors import build_viewer_data, get_game_or_404

_MAX_SUBJECTS: Final = 8


def matches(request: HttpRequest) -> HttpResponse:
    visible = Match.objects.visible_to(request.user).for_display()
    filtered = MatchFilter(request.GET, visible if request.GET.get("status") else visible.not_cancelled())
    form = filtered.form
    # The page's own form can send a result without a bot, so that is explained beside it.
    if invalid := [name for name in form.errors if not form.has_error(name, "no_bot")]:
        raise RefusedError(f"Matches cannot be filtered by that {' and '.join(invalid)}.")
    context = {
        "page": paginate(filtered.qs, request, size=25),
        "states": JobState.choices,
        "outcomes": MatchOutcome.choices,
        "contests": get_contest_choices(request.GET),
        "errors": form.errors.get("result"),
    }
    if (subject := filtered.get_subject()) is not None:
        bots = Bot.objects.filter(pk__in=subject.values("bot")).select_related("owner", "team")
        named = subject.for_display() if form.cleaned_data["version"] else bots.order_by("name", "pk")
        context |= {"subjects": named[:_MAX_SUBJECTS], "more_subjects": named[_MAX_SUBJECTS:].count()}
    return render(request, "matches/list.html", context)


def match(request: HttpRequest, pk: int) -> HttpResponse:
    match = get_object_or_404(Match.objects.visible_to(request.user).for_display(), pk=pk)
    context = {
        "match": match,
        "deals": match.games_by_deal(),
        "is_pruned": match.games.filter(decisions=b"").exists(),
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
