"""A game and its review as one HTML file that plays offline."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET

from hotel_platform.core.downloads import download
from hotel_platform.core.throttling import get_caller_key
from hotel_platform.matches.selectors import build_viewer_data, get_game_or_404, load_replay
from hotel_platform.reviews.cache import count_review
from hotel_platform.reviews.models import Review
from hotel_viewer import standalone_page
from hotel_viewer.frames import Json
from hotel_viewer.review import review_game


@download
@require_GET
@gzip_page
@cache_control(private=True, no_cache=True)
def game_html(request: HttpRequest, pk: int) -> HttpResponse:
    """The file is made to be passed on, so it has no bot's logs, whoever saves it, and no links."""
    game = get_game_or_404(pk, request.user)
    count_review(get_caller_key(request))
    data: Json = build_viewer_data(game, AnonymousUser()) | {"rotations": [], "chances_url": None}
    stored = Review.objects.filter(game=game).values_list("chances", flat=True).first()
    return html_file_response(f"game-{pk}.html", data, stored or review_game(load_replay(game)))


def html_file_response(name: str, data: Json, review: Json | None) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(standalone_page(data, chances=review), headers=headers)
