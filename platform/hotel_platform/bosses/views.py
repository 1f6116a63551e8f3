from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bosses.forms import BossesForm
from hotel_platform.bosses.leagues import get_progress
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.selectors import get_bosses, get_exposed_places
from hotel_platform.bosses.services.comparisons import MAX_DEALS
from hotel_platform.bosses.services.lists import set_bosses
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.pagination import paginate
from hotel_platform.core.validation import get_post_data
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder, get_season


def boss_list(request: HttpRequest, slug: str) -> HttpResponse:
    season = get_season(request, slug)
    context = {
        "ladder": season.ladder,
        "season": season,
        "bosses": get_bosses(season.ladder, season),
        "max_deals": MAX_DEALS,
        "may_manage": season.ladder.is_run_by(request.user),
        "progress": get_progress(request.user, [season]),
        "page": paginate(season.duels.visible_to(request.user).for_display(), request, size=25),
    }
    return render(request, "bosses/boss_list.html", context)


@login_required
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    ladder, user = get_ladder(request, slug), require_user(request)
    require_organiser(ladder, user)
    form = BossesForm(get_post_data(request), ladder=ladder, user=user)
    is_closed = ladder.latest_season().is_closed
    if form.is_valid():
        try:
            set_bosses(ladder, form.names, by=user)
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"The bosses are saved{' for the next season' if is_closed else ''}.")
            stays = is_closed or get_exposed_places(ladder, user).exists()
            return redirect("ladder-bosses-edit" if stays else "ladder-bosses", slug)
    exposed = get_exposed_places(ladder, user)
    context = {"ladder": ladder, "form": form, "is_closed": is_closed, "exposed": exposed}
    return render(request, "bosses/edit.html", context)


@login_required
def duel_detail(request: HttpRequest, pk: int) -> HttpResponse:
    duel = get_object_or_404(Duel.objects.visible_to(request.user).for_display(), pk=pk)
    matches = duel.comparison.matches.for_display().order_by("-pk")[:8]
    context = {"duel": duel, "comparison": duel.comparison, "matches": matches}
    return render(request, "bosses/duel_detail.html", context)
