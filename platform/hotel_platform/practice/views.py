from typing import Final

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_http_methods

from hotel_engine import replay_to_dict
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.throttling import RateLimit, get_caller_key
from hotel_platform.core.tokens import generate_token
from hotel_platform.practice import conf, selectors, services
from hotel_platform.practice.forms import MoveForm, StartForm
from hotel_platform.practice.live_game import OPPONENTS
from hotel_platform.practice.models import PracticeGame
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
            f"{services.RETENTION.days} days after its last move. Start a new one under Play."
        )


def _get_own_game(request: HttpRequest, pk: int) -> PracticeGame:
    RateLimit("practice requests", settings.HOTEL_API_REQUESTS_PER_MINUTE).hit(get_caller_key(request))
    game = (
        selectors.get_visitor_games(request.COOKIES.get(COOKIE, ""))
        .select_related("ruleset")
        .filter(pk=pk)
        .first()
    )
    if game is None:
        raise NoSuchGameError
    return game


@never_cache
def start(request: HttpRequest) -> HttpResponse:
    token = request.COOKIES.get(COOKIE) or generate_token()
    form = StartForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        games = selectors.get_visitor_games(token).select_related("ruleset").defer("steps", "ruleset__data")
        context = {
            "form": form,
            "games": games,
            "bots": OPPONENTS.values(),
            "limit": services.MAX_GAMES_PER_VISITOR,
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
def game_detail(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "practice/game.html", {"game": _get_own_game(request, pk)})


@require_http_methods(["GET", "POST"])
@gzip_page
@never_cache
def moves(request: HttpRequest, pk: int) -> JsonResponse:
    try:
        game = _get_own_game(request, pk)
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
    game = _get_own_game(request, pk)
    return render(request, "practice/watch.html", {"game": game}) if game.is_over else redirect(game)


@gzip_page
@never_cache
def viewer_json(request: HttpRequest, pk: int) -> JsonResponse:
    replay = selectors.get_replay(_get_own_game(request, pk))
    chances_url = reverse("practice-chances", args=[pk])
    return JsonResponse(viewer_data(replay, source=f"practice-{pk}.json", chances_url=chances_url))


@require_GET
@gzip_page
@never_cache
def chances(request: HttpRequest, pk: int) -> JsonResponse:
    requester = get_caller_key(request)
    return respond_with_chances(lambda: selectors.get_chances(_get_own_game(request, pk), requester))


@never_cache
def download_replay(request: HttpRequest, pk: int) -> JsonResponse:
    headers = {"Content-Disposition": f'attachment; filename="practice-{pk}.json"'}
    return JsonResponse(replay_to_dict(selectors.get_replay(_get_own_game(request, pk))), headers=headers)
