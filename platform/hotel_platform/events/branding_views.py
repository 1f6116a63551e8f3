"""The arena's logo, colour and privacy notice, and the page on which the operator sets them."""

from typing import Final

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.forms import model_to_dict
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from hotel_platform.core.branding import get_branding, get_page_branding
from hotel_platform.core.middleware import accepts_body
from hotel_platform.core.models import Branding
from hotel_platform.core.validation import get_post_data
from hotel_platform.events import branding
from hotel_platform.events.forms import BrandingForm

_CACHED: Final = {"Cache-Control": "public, max-age=86400"}


@accepts_body(lambda: branding.MAX_BODY_BYTES)
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def edit(request: HttpRequest) -> HttpResponse:
    branding.require_operator(request.user)
    current = model_to_dict(get_page_branding(request), list(branding.FIELDS))
    form = BrandingForm(get_post_data(request), request.FILES or None, initial=current)
    if form.is_valid():
        branding.change_branding(form.cleaned_data, by=request.user)
        messages.success(request, "The arena's name and look are saved.")
        return redirect("branding")
    return render(request, "events/branding.html", {"form": form})


@login_not_required
@require_safe
def logo(request: HttpRequest) -> HttpResponse:
    stored = get_object_or_404(Branding.objects.exclude(logo_type=""))
    # An SVG file can hold scripts, which would run if someone opened it as a page.
    policy = {
        "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"
    }
    return HttpResponse(bytes(stored.logo), stored.logo_type, headers=_CACHED | policy)


@login_not_required
@require_safe
def stylesheet(request: HttpRequest) -> HttpResponse:
    css = ""
    if colour := get_branding().colour:
        text = branding.choose_text_colour(colour)
        css = f".masthead, .hero {{ --night: {colour}; --gold: {text}; --cream: {text}; }}\n"
    return HttpResponse(css, "text/css", headers=_CACHED)


@login_not_required
@require_safe
def privacy_notice(request: HttpRequest) -> HttpResponse:
    if not get_page_branding(request).privacy_notice:
        raise Http404
    return render(request, "events/privacy_notice.html")
