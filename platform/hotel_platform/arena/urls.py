from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from hotel_platform.arena import views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
]
api_urlpatterns = [path("schema/", SpectacularAPIView.as_view(), name="schema")]
