from django.urls import path

from hotel_platform.matches import api, game_export, views

urlpatterns = [
    path("matches/", views.matches, name="matches"),
    path("matches/<id:pk>/", views.match, name="match"),
    path("games/<id:pk>/", views.game, name="game"),
    path("games/<id:pk>/viewer.json", views.viewer_data, name="game-viewer-data"),
]
api_urlpatterns = [
    path("matches/", api.MatchList.as_view(), name="matches"),
    path("matches/<id:pk>/", api.MatchDetail.as_view(), name="match"),
    path("games/", api.GameList.as_view(), name="games"),
    path("games/export/", game_export.GameExport.as_view(), name="game-export"),
    path("games/<id:pk>/", api.GameDetail.as_view(), name="game"),
    path("games/<id:pk>/replay/", api.GameReplay.as_view(), name="game-replay"),
    path("games/<id:pk>/logs/", api.GameLogs.as_view(), name="game-logs"),
]
