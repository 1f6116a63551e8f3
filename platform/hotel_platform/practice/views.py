from typing import Final

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_http_methods

from hotel_engine import replay_to_dict
from hotel_platform.core.downloads import download
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.pagination import paginate
from hotel_platform.core.throttling import RateLimit, get_caller_key
from hotel_platform.core.tokens import generate_token
from hotel_platform.practice import conf, selectors, services
from hotel_platform.practice.forms import MoveForm, StartForm
from hotel_platform.practice.live_game import OPPONENTS
from hotel_platform.practice.models import PracticeGame
from hotel_platform.reviews.cache import count_review
from hotel_platform.reviews.exports import html_file_response
from hotel_platform.reviews.views import respond_with_chances
from hotel_viewer import viewer_data

# A session would store a row for every visitor and be lost on log-out, so the games have their own cookie.
COOKIE: Final = "hotel_practice"
_COOKIE_SECONDS: Final = 365 * 86_400


class NoSuchGameError(RefusedError):
    status = 404

    def __init__(self) -> None:
        super().__init__(
            "This browser has no such game. A practice game stays with the browser that started it, for "
            f"{services.RETENTION.days} days after its last move. Once it is over, its player can share it "
            "with the link that its replay copies. Start a new one under Play."
        )


def _get_game(request: HttpRequest, pk: int, share_key: str = "") -> PracticeGame:
    RateLimit("practice requests", settings.HOTEL_API_REQUESTS_PER_MINUTE).hit(get_caller_key(request))
    game = selectors.find_game(pk, request.COOKIES.get(COOKIE, ""), share_key)
    if game is None:
        raise NoSuchGameError
    return game


def _get_game_to_watch(request: HttpRequest, pk: int) -> PracticeGame:
    return _get_game(request, pk, request.GET.get("key", ""))


@never_cache
def start(request: HttpRequest) -> HttpResponse:
    token = request.COOKIES.get(COOKIE) or generate_token()
    form = StartForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        games = selectors.get_visitor_games(token).select_related("ruleset").defer("steps", "ruleset__data")
        context = {
            "form": form,
            "page": paginate(games, request, size=10),
            "bots": OPPONENTS.values(),
            "days": services.RETENTION.days,
        }
        return render(request, "practice/start.html", context, status=400 if form.is_bound else 200)
    RateLimit("new practice games", conf.STARTS_PER_HOUR, 3600).hit(get_caller_key(request))
    options = form.cleaned_data
    response = redirect(
        services.start_game(token, options["ruleset"], form.opponents, short=options["short"])
    )
    response.set_cookie(
        COOKIE, token, _COOKIE_SECONDS, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax"
    )
    return response


@never_cache
@ensure_csrf_cookie
def game_detail(request: HttpRequest, pk: int) -> HttpResponse:
    context = {"game": _get_game(request, pk), "csrf_cookie": settings.CSRF_COOKIE_NAME}
    return render(request, "practice/game.html", context)


@require_http_methods(["GET", "POST"])
@gzip_page
@never_cache
def moves(request: HttpRequest, pk: int) -> JsonResponse:
    try:
        game = _get_game(request, pk)
        if request.method == "GET":
            return JsonResponse(selectors.get_position(game))
        form = MoveForm(request.POST)
        if not form.is_valid():
            raise RefusedError(f"The move has no valid {' or '.join(form.errors)}.")
        return JsonResponse(services.make_move(game, form.cleaned_data["step"], form.cleaned_data["action"]))
    except RefusedError as error:
        return JsonResponse({"detail": str(error)}, status=error.status, headers=error.headers)


@never_cache
def watch(request: HttpRequest, pk: int) -> HttpResponse:
    game = _get_game_to_watch(request, pk)
    if not game.is_over:
        return redirect(game)
    context = {
        "game": game,
        "is_own": selectors.is_own(game, request.COOKIES.get(COOKIE, "")),
        "kept_until": game.played_at + services.RETENTION,
    }
    return render(request, "practice/watch.html", context)


@gzip_page
@never_cache
def viewer_json(request: HttpRequest, pk: int) -> JsonResponse:
    game = _get_game_to_watch(request, pk)
    replay = selectors.get_replay(game)
    chances_url = reverse("practice-chances", args=[pk], query={"key": game.share_key})
    return JsonResponse(viewer_data(replay, source=f"practice-{pk}.json", chances_url=chances_url))


@require_GET
@gzip_page
@never_cache
def chances(request: HttpRequest, pk: int) -> JsonResponse:
    requester = get_caller_key(request)
    return respond_with_chances(lambda: selectors.get_chances(_get_game_to_watch(request, pk), requester))


@never_cache
def download_replay(request: HttpRequest, pk: int) -> JsonResponse:
    headers = {"Content-Disposition": f'attachment; filename="practice-{pk}.json"'}
    replay = selectors.get_replay(_get_game_to_watch(request, pk))
    return JsonResponse(replay_to_dict(replay), headers=headers)


@download
@require_GET
@gzip_page
@never_cache
def download_html(request: HttpRequest, pk: int) -> HttpResponse:
    replay = selectors.get_replay(_get_game_to_watch(request, pk))
    count_review(get_caller_key(request))
    data = viewer_data(replay, source=f"practice-{pk}.json")
    return html_file_response(f"practice-{pk}.html", data, selectors.review(replay))
