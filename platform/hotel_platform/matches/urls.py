from django.urls import path

from hotel_platform.matches import views
from hotel_platform.matches.api import GameDetail, GameLogs, GameReplay, Games, MatchDetail, Matches

urlpatterns = [
    path("matches/", views.matches, name="matches"),
    path("matches/<id:pk>/", views.match, name="match"),
    path("games/<id:pk>/", views.game, name="game"),
    path("games/<id:pk>/viewer.json", views.viewer_data, name="game-viewer-data"),
]
api_urlpatterns = [
    path("matches/", Matches.as_view(), name="matches"),
    path("matches/<id:pk>/", MatchDetail.as_view(), name="match"),
    path("games/", Games.as_view(), name="games"),
    path("games/<id:pk>/", GameDetail.as_view(), name="game"),
    path("games/<id:pk>/replay/", GameReplay.as_view(), name="game-replay"),
    path("games/<id:pk>/logs/", GameLogs.as_view(), name="game-logs"),
]
