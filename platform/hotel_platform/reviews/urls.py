from django.urls import path

from hotel_platform.reviews import views

urlpatterns = [path("games/<id:pk>/chances.json", views.chances, name="game-chances")]
