from django.urls import path

from hotel_platform.classes import api, ladder_views, organiser_views, roster_views, team_views, views
from hotel_platform.core.middleware import accepts_body

BASE = "classes/<id:pk>/"
MEMBER = f"{BASE}members/<id:member>/"
AWAITED = "teams/<id:pk>/awaited/"
LADDER = "ladders/<slug:slug>/classes/"

urlpatterns = [
    path("join/", views.enter_code, name="join"),
    path("join/<slug:code>/", views.join, name="join-class"),
    path("accounts/classes/<id:pk>/", views.consent, name="class-place"),
    path("accounts/classes/<id:pk>/leave/", views.leave, name="class-leave"),
    path("accounts/classes/<id:pk>/username/", views.replace_username, name="class-own-username"),
    path("classes/new/", organiser_views.create, name="class-create"),
    path(BASE, organiser_views.overview, name="class"),
    path(f"{BASE}settings/", organiser_views.edit, name="class-settings"),
    path(f"{BASE}delete/", organiser_views.delete, name="class-delete"),
    path(f"{BASE}code/", organiser_views.change_code, name="class-code"),
    path(f"{BASE}projector/", organiser_views.projector, name="class-projector"),
    path(f"{BASE}roster/", roster_views.upload, name="class-roster"),
    path(f"{BASE}roster/confirm/", roster_views.confirm, name="class-roster-confirm"),
    path(f"{BASE}links/", organiser_views.issue_links, name="class-links"),
    path(f"{BASE}usernames/", organiser_views.replace_usernames, name="class-usernames"),
    path(MEMBER, organiser_views.edit_member, name="class-member"),
    path(f"{MEMBER}link/", organiser_views.issue_links, name="class-member-link"),
    path(f"{MEMBER}remove/", organiser_views.remove_member, name="class-member-remove"),
    path(
        f"{BASE}organisers/<id:user>/remove/", organiser_views.remove_organiser, name="class-organiser-remove"
    ),
    path(
        f"{BASE}assistants/<id:user>/remove/", organiser_views.remove_assistant, name="class-assistant-remove"
    ),
    path(f"{BASE}late-members/", organiser_views.add_late_members, name="class-late-members"),
    path(f"{BASE}results.csv", organiser_views.results, name="class-results"),
    path(f"{BASE}sources.zip", organiser_views.sources, name="class-sources"),
    path(f"{BASE}teams/", team_views.class_teams, name="class-teams"),
    path(f"{BASE}teams/lock/", team_views.lock, name="class-teams-lock"),
    path(f"{AWAITED}<id:member>/let-in/", team_views.let_in, name="team-let-in"),
    path(LADDER, ladder_views.invited_classes, name="ladder-classes"),
    path(f"{LADDER}<id:pk>/remove/", ladder_views.uninvite, name="ladder-class-remove"),
]
_roster = accepts_body(roster_views.get_upload_limit)(api.RosterImport.as_view())
api_urlpatterns = [
    path("classes/", api.ClassList.as_view(), name="classes"),
    path(BASE, api.ClassDetail.as_view(), name="class"),
    path(f"{BASE}assistants/", api.AssistantList.as_view(), name="class-assistants"),
    path(f"{BASE}assistants/<id:user>/", api.AssistantDetail.as_view(), name="class-assistant"),
    path(f"{BASE}members/", api.MemberList.as_view(), name="class-members"),
    path(MEMBER, api.MemberDetail.as_view(), name="class-member"),
    path(f"{BASE}usernames/", api.ExposedMemberList.as_view(), name="class-usernames"),
    path(f"{BASE}late-members/", api.LateMemberList.as_view(), name="class-late-members"),
    path(f"{BASE}roster/", _roster, name="class-roster"),
    path(f"{BASE}links/", api.LinkList.as_view(), name="class-links"),
    path(f"{BASE}results/", api.ResultsDownload.as_view(), name="class-results"),
    path(f"{BASE}sources/", api.SourcesDownload.as_view(), name="class-sources"),
    path(f"{BASE}teams/", team_views.ClassTeams.as_view(), name="class-teams"),
    path(AWAITED, team_views.AwaitedList.as_view(), name="team-awaited"),
    path(f"{AWAITED}<id:member>/let-in/", team_views.LetIn.as_view(), name="team-let-in"),
    path(LADDER, ladder_views.InvitedClassList.as_view(), name="ladder-classes"),
    path(f"{LADDER}<id:pk>/", ladder_views.InvitedClassDetail.as_view(), name="ladder-class"),
]
