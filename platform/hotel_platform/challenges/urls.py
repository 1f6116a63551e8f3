from django.urls import path

from hotel_platform.challenges import views
from hotel_platform.challenges.api import Challenges, ComparisonCancel, ComparisonDetail, Comparisons

urlpatterns = [
    path("challenges/", views.challenges, name="challenges"),
    path("comparisons/", views.comparisons, name="comparisons"),
    path("comparisons/<id:pk>/", views.comparison, name="comparison"),
    path("comparisons/<id:pk>/cancel/", views.cancel, name="comparison-cancel"),
]
api_urlpatterns = [
    path("challenges/", Challenges.as_view(), name="challenges"),
    path("comparisons/", Comparisons.as_view(), name="comparisons"),
    path("comparisons/<id:pk>/", ComparisonDetail.as_view(), name="comparison"),
    path("comparisons/<id:pk>/cancel/", ComparisonCancel.as_view(), name="comparison-cancel"),
]
