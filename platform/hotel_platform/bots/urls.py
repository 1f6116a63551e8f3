from django.urls import path

from hotel_platform.bots import api, views
from hotel_platform.bots.services.uploads import max_upload_bytes
from hotel_platform.core.downloads import download
from hotel_platform.core.middleware import accepts_body

urlpatterns = [
    path("bots/mine/", views.my_bots, name="my-bots"),
    path("bots/upload/", views.upload, name="upload"),
    path("bots/<id:pk>/", views.bot, name="bot"),
    path("versions/<id:pk>/", views.version, name="version"),
    path("versions/<id:pk>/package/", download(views.package), name="version-package"),
    path("versions/<id:pk>/release/", views.release, name="version-release"),
]
api_urlpatterns = [
    path("libraries/", api.Libraries.as_view(), name="libraries"),
    path("bots/", accepts_body(max_upload_bytes)(api.BotList.as_view()), name="bots"),
    path("bots/<id:pk>/", api.BotDetail.as_view(), name="bot"),
    path("versions/", api.VersionList.as_view(), name="versions"),
    path("versions/<id:pk>/", api.VersionDetail.as_view(), name="version"),
    path("versions/<id:pk>/package/", download(api.VersionPackage.as_view()), name="version-package"),
    path("versions/<id:pk>/release/", api.VersionRelease.as_view(), name="version-release"),
]
