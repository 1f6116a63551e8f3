from django.urls import path

from hotel_platform.teams import views
from hotel_platform.teams.api import Accept, InvitationDetail, Invitations, Invite, Leave, TeamDetail, Teams

urlpatterns = [
    path("teams/", views.my_teams, name="my-teams"),
    path("teams/<id:pk>/", views.team, name="team"),
    path("teams/<id:pk>/invite/", views.invite, name="team-invite"),
    path("teams/<id:pk>/leave/", views.leave, name="team-leave"),
    path("team-invitations/<id:pk>/accept/", views.accept, name="team-invitation-accept"),
    path("team-invitations/<id:pk>/dismiss/", views.dismiss, name="team-invitation-dismiss"),
]
api_urlpatterns = [
    path("teams/", Teams.as_view(), name="teams"),
    path("teams/<id:pk>/", TeamDetail.as_view(), name="team"),
    path("teams/<id:pk>/invite/", Invite.as_view(), name="team-invite"),
    path("teams/<id:pk>/leave/", Leave.as_view(), name="team-leave"),
    path("team-invitations/", Invitations.as_view(), name="team-invitations"),
    path("team-invitations/<id:pk>/", InvitationDetail.as_view(), name="team-invitation"),
    path("team-invitations/<id:pk>/accept/", Accept.as_view(), name="team-invitation-accept"),
]
