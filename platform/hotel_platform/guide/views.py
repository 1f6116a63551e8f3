import re
from functools import cache

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

from hotel_platform.core.downloads import download
from hotel_platform.core.views import error_response
from hotel_platform.guide import kit, selectors
from hotel_platform.guide.kit import distributions, installing
from hotel_platform.guide.rendering import highlight

_RELEASED_WHEEL = re.compile(r"hotel_arena-\d+\.\d+\.\d+-py3-none-any\.whl")


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "guide/index.html", {"topics": selectors.list_pages_by_topic()})


@require_safe
def page(request: HttpRequest, slug: str) -> HttpResponse:
    if slug not in selectors.list_page_files():
        raise Http404
    context = {
        "slug": slug,
        "article": selectors.render_page(slug),
        "topics": selectors.list_pages_by_topic(),
    }
    return render(request, "guide/page.html", context)


@require_safe
@cache_control(max_age=3600)
def image(request: HttpRequest, name: str) -> FileResponse:
    if name not in selectors.list_image_files():
        raise Http404
    return FileResponse(selectors.list_image_files()[name].open("rb"))


@require_safe
def source(request: HttpRequest, name: str) -> HttpResponse:
    if name not in kit.list_kit_files():
        raise Http404
    try:
        text = kit.list_kit_files()[name].read_text(encoding="utf-8")
    except UnicodeDecodeError:  # Such as the evaluator's models.
        raise Http404 from None
    return render(request, "guide/source.html", {"name": name, "code": _highlight_file(name, text) or text})


@cache
def _highlight_file(name: str, text: str) -> SafeString:
    return mark_safe(highlight(text, name.rpartition(".")[2]))


@require_safe
def kit_index(request: HttpRequest) -> HttpResponse:
    """People and pip both read this page."""
    return render(request, "guide/kit.html", {"distributions": distributions.list_distributions()})


@require_safe
@never_cache
def kit_requirements(request: HttpRequest) -> HttpResponse:
    return HttpResponse(installing.write_requirements(), content_type="text/plain; charset=utf-8")


@download
@require_safe
def kit_file(request: HttpRequest, name: str) -> HttpResponse:
    for distribution in distributions.list_distributions():
        if distribution.file_name == name:
            headers = {"Content-Disposition": content_disposition_header(True, name)}
            content = distributions.build(distribution)
            return HttpResponse(content, content_type="application/octet-stream", headers=headers)
    if _RELEASED_WHEEL.fullmatch(name):
        # The command of an earlier release may still be on a handout.
        return redirect("kit", kit.get_wheel_name())
    message = f"This arena now serves a different version of the kit. Run: {kit.get_install_command()}"
    return error_response(request, 404, message)
