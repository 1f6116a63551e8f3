from django.contrib.auth.decorators import login_not_required
from django.urls import path

from hotel_platform.arena import views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", login_not_required(views.health), name="health"),
]
