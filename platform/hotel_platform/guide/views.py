from functools import cache

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from hotel_platform.core.views import error_response
from hotel_platform.guide import kit, selectors
from hotel_platform.guide.rendering import highlight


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
    text = kit.list_kit_files()[name].read_text(encoding="utf-8")
    return render(request, "guide/source.html", {"name": name, "code": _highlight_file(name, text) or text})


@cache
def _highlight_file(name: str, text: str) -> SafeString:
    return mark_safe(highlight(text, name.rpartition(".")[2]))


@require_safe
def wheel(request: HttpRequest, name: str) -> HttpResponse:
    if name != kit.get_wheel_name():
        return error_response(
            request,
            404,
            f"This arena now serves a different version of the kit. Run: {kit.get_install_command()}",
        )
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(kit.build_wheel(), content_type="application/zip", headers=headers)
