from django.urls import path

from hotel_platform.challenges import api, views

urlpatterns = [
    path("challenges/", views.challenge_list, name="challenges"),
    path("comparisons/", views.comparison_list, name="comparisons"),
    path("comparisons/<id:pk>/", views.comparison_detail, name="comparison"),
    path("comparisons/<id:pk>/cancel/", views.cancel, name="comparison-cancel"),
]
api_urlpatterns = [
    path("challenges/", api.ChallengeList.as_view(), name="challenges"),
    path("comparisons/", api.ComparisonList.as_view(), name="comparisons"),
    path("comparisons/<id:pk>/", api.ComparisonDetail.as_view(), name="comparison"),
    path("comparisons/<id:pk>/cancel/", api.ComparisonCancel.as_view(), name="comparison-cancel"),
]
