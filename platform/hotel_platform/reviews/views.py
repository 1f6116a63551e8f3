from collections.abc import Callable

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET

from hotel_platform.core.errors import RefusedError
from hotel_platform.core.throttling import get_caller_key
from hotel_platform.matches.selectors import get_game_or_404
from hotel_platform.reviews.services import get_or_request_chances
from hotel_viewer.frames import Json


@require_GET
@gzip_page
@cache_control(private=True, no_cache=True)
def chances(request: HttpRequest, pk: int) -> JsonResponse:
    game = get_game_or_404(pk, request.user)
    return respond_with_chances(lambda: get_or_request_chances(game, requester=get_caller_key(request)))


def respond_with_chances(get_chances: Callable[[], Json | None]) -> JsonResponse:
    """Answer as the viewer expects: with the chances, a refusal's reason, or 202 if it is to ask again."""
    try:
        found = get_chances()
    except RefusedError as error:
        return JsonResponse({"detail": str(error)}, status=error.status, headers=error.headers)
    if found is None:
        return JsonResponse({"detail": "The winning chances are being computed. Try again."}, status=202)
    return JsonResponse(found)
