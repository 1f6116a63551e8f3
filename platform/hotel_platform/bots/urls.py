from django.urls import path

from hotel_platform.bots import views
from hotel_platform.bots.api import BotDetail, Bots, VersionDetail, VersionPackage, VersionRelease, Versions
from hotel_platform.bots.uploads import upload_body_bytes
from hotel_platform.core.middleware import accepts_body

urlpatterns = [
    path("bots/mine/", views.my_bots, name="my-bots"),
    path("bots/upload/", views.upload, name="upload"),
    path("bots/<id:pk>/", views.bot, name="bot"),
    path("versions/<id:pk>/", views.version, name="version"),
    path("versions/<id:pk>/package/", views.package, name="version-package"),
    path("versions/<id:pk>/release/", views.release, name="version-release"),
]
api_urlpatterns = [
    path("bots/", accepts_body(upload_body_bytes)(Bots.as_view()), name="bots"),
    path("bots/<id:pk>/", BotDetail.as_view(), name="bot"),
    path("versions/", Versions.as_view(), name="versions"),
    path("versions/<id:pk>/", VersionDetail.as_view(), name="version"),
    path("versions/<id:pk>/package/", VersionPackage.as_view(), name="version-package"),
    path("versions/<id:pk>/release/", VersionRelease.as_view(), name="version-release"),
]
