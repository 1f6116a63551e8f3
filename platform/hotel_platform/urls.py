"""Every app's pages at the root, and its API under /api/v1/."""

from django.urls import include, path, register_converter

from hotel_platform.core.discovery import gather
from hotel_platform.core.ids import IdConverter

register_converter(IdConverter, "id")

urlpatterns = [path("api/v1/", include((gather("urls", "api"), "api"))), *gather("urls", "pages")]

handler400 = "hotel_platform.core.views.bad_request"
handler403 = "hotel_platform.core.views.forbidden"
handler404 = "hotel_platform.core.views.not_found"
handler500 = "hotel_platform.core.views.server_error"
