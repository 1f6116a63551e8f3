from django.urls import path

from hotel_platform.reviews import views

pages = [path("games/<id:pk>/chances.json", views.chances, name="game-chances")]
