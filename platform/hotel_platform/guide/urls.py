from django.urls import path

from hotel_platform.guide import views

urlpatterns = [
    path("guide/", views.index, name="guide"),
    path("guide/images/<str:name>", views.image, name="guide-image"),
    path("guide/source/<path:name>", views.source, name="guide-source"),
    path("guide/<slug:slug>/", views.page, name="guide-page"),
    path("kit/", views.kit_index, name="kit-index"),
    path("kit/requirements.txt", views.kit_requirements, name="kit-requirements"),
    path("kit/<str:name>", views.kit_file, name="kit"),
]
