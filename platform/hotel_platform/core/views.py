"""Error answers: a page for people, JSON under /api/."""

from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


def refuse(
    request: HttpRequest, status: int, message: str, headers: dict[str, str] | None = None
) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status, headers=headers)
    # Rendered without the request, so that it needs neither the session nor the database.
    context = {"status": status, "title": HTTPStatus(status).phrase, "message": message}
    return HttpResponse(render_to_string("core/error.html", context), status=status, headers=headers)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "To serve it under this name, its operator sets HOTEL_URL, or --url for hotel up."
        return refuse(request, 400, f"This arena's address is {settings.HOTEL_URL}. {advice}")
    return refuse(request, 400, "The request is malformed, or has too many parts.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, 403, "Your account may not do this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = f"Allow cookies, open the page afresh at {settings.HOTEL_URL} and send it again."
    return refuse(request, 403, f"The form has expired. {advice}")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, 404, "There is nothing at this address. Check it for a typing mistake.")


def server_error(request: HttpRequest) -> HttpResponse:
    return refuse(request, 500, "The arena failed, and has logged why. Try again in a moment.")
