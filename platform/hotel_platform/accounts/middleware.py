"""With HOTEL_REQUIRE_LOG_IN, visitors reach only the views that are marked `login_not_required`."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import AuthenticationFailed

from hotel_platform.accounts import conf
from hotel_platform.accounts.authentication import TokenAuthentication
from hotel_platform.core.middleware import exception_response
from hotel_platform.core.views import error_response


def is_open_to_visitors(view: Any) -> bool:
    """The REST framework marks every one of its views, so an API class has the mark on its `dispatch`."""
    marked = view.cls.dispatch if hasattr(view, "cls") else view
    return not getattr(marked, "login_required", True)


class RequireLogInMiddleware(MiddlewareMixin):
    """Django's own `LoginRequiredMiddleware` knows nothing of API tokens."""

    def process_view(self, request: HttpRequest, view: object, *_: Any) -> HttpResponse | None:
        if not conf.REQUIRE_LOG_IN or is_open_to_visitors(view):
            return None
        is_api = request.path.startswith("/api/v1/")
        message = "This arena requires a log-in. Send an API token."
        try:
            if request.user.is_authenticated or (is_api and TokenAuthentication().authenticate(request)):
                return None
        except AuthenticationFailed as error:
            message = str(error.detail)
        except Exception as error:
            if error_page := exception_response(request, error):
                return error_page
            raise
        if is_api:
            return error_response(request, 401, message, {"WWW-Authenticate": "Token"})
        return redirect_to_login(request.get_full_path())
