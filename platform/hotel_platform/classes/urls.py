from django.urls import path

from hotel_platform.classes import joining, roster_views, views
from hotel_platform.classes.api import ClassDetail, Classes, Links, Members, Results, RosterImport, Sources
from hotel_platform.core.middleware import accepts_body

urlpatterns = [
    path("join/", joining.enter_code, name="join"),
    path("join/<slug:code>/", joining.join, name="join-class"),
    path("accounts/classes/<id:pk>/", joining.place, name="class-place"),
    path("accounts/classes/<id:pk>/leave/", joining.leave, name="class-leave"),
    path("classes/new/", views.create, name="class-create"),
    path("classes/<id:pk>/", views.overview, name="class"),
    path("classes/<id:pk>/settings/", views.edit, name="class-settings"),
    path("classes/<id:pk>/delete/", views.delete, name="class-delete"),
    path("classes/<id:pk>/code/", views.code, name="class-code"),
    path("classes/<id:pk>/projector/", views.projector, name="class-projector"),
    path("classes/<id:pk>/roster/", roster_views.roster, name="class-roster"),
    path("classes/<id:pk>/roster/confirm/", roster_views.confirm, name="class-roster-confirm"),
    path("classes/<id:pk>/links/", views.links, name="class-links"),
    path("classes/<id:pk>/members/<id:member>/link/", views.links, name="class-member-link"),
    path("classes/<id:pk>/members/<id:member>/remove/", views.remove_member, name="class-member-remove"),
    path(
        "classes/<id:pk>/organisers/<id:user>/remove/", views.remove_organiser, name="class-organiser-remove"
    ),
    path("classes/<id:pk>/results.csv", views.results, name="class-results"),
    path("classes/<id:pk>/sources.zip", views.sources, name="class-sources"),
]
_roster = accepts_body(roster_views.roster_body_bytes)(RosterImport.as_view())
api_urlpatterns = [
    path("classes/", Classes.as_view(), name="classes"),
    path("classes/<id:pk>/", ClassDetail.as_view(), name="class"),
    path("classes/<id:pk>/members/", Members.as_view(), name="class-members"),
    path("classes/<id:pk>/roster/", _roster, name="class-roster"),
    path("classes/<id:pk>/links/", Links.as_view(), name="class-links"),
    path("classes/<id:pk>/results/", Results.as_view(), name="class-results"),
    path("classes/<id:pk>/sources/", Sources.as_view(), name="class-sources"),
]
