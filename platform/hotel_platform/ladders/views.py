from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from hotel_platform.core.paging import page_of
from hotel_platform.ladders.models import Ladder


def ladder(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = get_object_or_404(Ladder.objects.select_related("ruleset"), slug=slug)
    season = ladder.latest_season()
    ranked = season.standings.board()
    unranked = season.entries.exclude(version__in=ranked.values("version")).select_related("version__bot")
    context = {
        "ladder": ladder,
        "season": season,
        "page": page_of(ranked, request, "rank", size=100),
        "unranked": unranked.order_by("pk")[:50],
    }
    return render(request, "ladders/ladder.html", context)
