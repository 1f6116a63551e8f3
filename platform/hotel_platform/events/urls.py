from django.urls import path

from hotel_platform.core.middleware import accepts_body
from hotel_platform.events import api, branding_views, views
from hotel_platform.events.branding import MAX_BODY_BYTES
from hotel_platform.events.lookups import event_paths

urlpatterns = [
    path("organise/branding/", branding_views.edit, name="branding"),
    path("branding/logo", branding_views.logo, name="logo"),
    path("branding/colour.css", branding_views.stylesheet, name="branding-css"),
    path("privacy/", branding_views.privacy_notice, name="privacy-notice"),
    *event_paths("about/", views.about, "about"),
    *event_paths("calendar.ics", views.calendar, "calendar"),
    *event_paths("calendar/<id:user>/<slug:key>.ics", views.own_calendar, "own-calendar"),
]
api_urlpatterns = [
    path("arena/", accepts_body(lambda: MAX_BODY_BYTES)(api.ArenaDetail.as_view()), name="arena"),
    *event_paths("about/", api.AboutEvent.as_view(), "about"),
]
