from django.urls import path

from hotel_platform.reviews import exports, views

urlpatterns = [
    path("games/<id:pk>/chances.json", views.chances, name="game-chances"),
    path("games/<id:pk>/replay.html", exports.game_html, name="game-html"),
]
