from django.urls import path

from hotel_platform.practice import views

urlpatterns = [
    path("play/", views.start, name="play"),
    path("play/<id:pk>/", views.game_detail, name="practice"),
    path("play/<id:pk>/moves.json", views.moves, name="practice-moves"),
    path("play/<id:pk>/watch/", views.watch, name="practice-watch"),
    path("play/<id:pk>/viewer.json", views.viewer_json, name="practice-viewer-data"),
    path("play/<id:pk>/chances.json", views.chances, name="practice-chances"),
    path("play/<id:pk>/replay.json", views.download_replay, name="practice-replay"),
    path("play/<id:pk>/replay.html", views.download_html, name="practice-html"),
]
