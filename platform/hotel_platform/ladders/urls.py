from django.urls import path

from hotel_platform.ladders import views
from hotel_platform.ladders.api import LadderDetail, Ladders, Standings

pages = [path("ladders/<slug:slug>/", views.ladder, name="ladder")]
api = [
    path("ladders/", Ladders.as_view(), name="ladders"),
    path("ladders/<slug:slug>/", LadderDetail.as_view(), name="ladder"),
    path("ladders/<slug:slug>/standings/", Standings.as_view(), name="standings"),
]
