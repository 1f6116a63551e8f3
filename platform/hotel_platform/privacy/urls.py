from django.urls import path

from hotel_platform.privacy import api, views

urlpatterns = [path("accounts/data.zip", views.download_data, name="own-data")]
api_urlpatterns = [path("me/data/", api.DataDownload.as_view(), name="own-data")]
