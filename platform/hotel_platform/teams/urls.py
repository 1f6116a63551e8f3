from django.urls import path

from hotel_platform.teams import api, views

urlpatterns = [
    path("teams/", views.my_teams, name="my-teams"),
    path("teams/<id:pk>/", views.team, name="team"),
    path("teams/<id:pk>/invite/", views.invite, name="team-invite"),
    path("teams/<id:pk>/leave/", views.leave, name="team-leave"),
    path("team-invitations/<id:pk>/accept/", views.accept, name="team-invitation-accept"),
    path("team-invitations/<id:pk>/dismiss/", views.dismiss, name="team-invitation-dismiss"),
]
api_urlpatterns = [
    path("teams/", api.TeamList.as_view(), name="teams"),
    path("teams/<id:pk>/", api.TeamDetail.as_view(), name="team"),
    path("teams/<id:pk>/invite/", api.TeamInvite.as_view(), name="team-invite"),
    path("teams/<id:pk>/leave/", api.TeamLeave.as_view(), name="team-leave"),
    path("team-invitations/", api.InvitationList.as_view(), name="team-invitations"),
    path("team-invitations/<id:pk>/", api.InvitationDetail.as_view(), name="team-invitation"),
    path("team-invitations/<id:pk>/accept/", api.InvitationAccept.as_view(), name="team-invitation-accept"),
]
