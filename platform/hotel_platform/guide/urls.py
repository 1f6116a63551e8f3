from django.contrib.auth.decorators import login_not_required
from django.urls import path

from hotel_platform.guide import views

urlpatterns = [
    path("guide/", views.index, name="guide"),
    path("guide/images/<str:name>", views.image, name="guide-image"),
    path("guide/source/<path:name>", views.source, name="guide-source"),
    path("guide/<slug:slug>/", views.page, name="guide-page"),
    # pip cannot log in, and the kit holds nothing but the project's own code.
    path("kit/", login_not_required(views.kit_index), name="kit-index"),
    path("kit/requirements.txt", login_not_required(views.kit_requirements), name="kit-requirements"),
    path("kit/<str:name>", login_not_required(views.kit_file), name="kit"),
]
