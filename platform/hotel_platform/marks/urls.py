from django.urls import path

from hotel_platform.marks import api, views

BASE = "classes/<id:pk>/marks/"
OVERRIDE = f"{BASE}overrides/<id:member>/"
OWN = "classes/<id:pk>/my-marks/"

urlpatterns = [
    path(BASE, views.marks, name="class-marks"),
    path(f"{BASE}delete/", views.delete_scheme, name="class-marks-delete"),
    path(f"{BASE}resume/", views.resume, name="class-marks-resume"),
    path(OVERRIDE, views.override, name="class-override"),
    path(f"{BASE}canvas.csv", views.export, {"system": "Canvas"}, name="class-marks-canvas"),
    path(f"{BASE}moodle.csv", views.export, {"system": "Moodle"}, name="class-marks-moodle"),
    path(OWN, views.own_marks, name="class-own-marks"),
    path("boss-tests/<id:pk>/", views.boss_test, name="boss-test"),
]
api_urlpatterns = [
    path(BASE, api.MarkList.as_view(), name="class-marks"),
    path(f"{BASE}scheme/", api.SchemeDetail.as_view(), name="class-scheme"),
    path(f"{BASE}resume/", api.ResumeTests.as_view(), name="class-marks-resume"),
    path(OVERRIDE, api.OverrideDetail.as_view(), name="class-override"),
    path(f"{BASE}canvas/", api.MarksDownload.as_view(), {"system": "Canvas"}, name="class-marks-canvas"),
    path(f"{BASE}moodle/", api.MarksDownload.as_view(), {"system": "Moodle"}, name="class-marks-moodle"),
    path(OWN, api.OwnMarks.as_view(), name="class-own-marks"),
]
