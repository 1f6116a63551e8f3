"""Reading the arena's name and look."""

from django.http import HttpRequest

from hotel_platform.core.models import Branding

_last_read = Branding()


def get_branding() -> Branding:
    global _last_read
    _last_read = Branding.objects.defer("logo").first() or Branding()
    return _last_read


def get_page_branding(request: HttpRequest | None) -> Branding:
    """Read it once for a request. An error page has no request, and must not need the database."""
    if request is None:
        return _last_read
    if "branding" not in vars(request):
        vars(request)["branding"] = get_branding()
    branding: Branding = vars(request)["branding"]
    return branding
