from django.urls import path

from hotel_platform.signin import api, place_views, views

_PROVIDER = "accounts/sign-in/<slug:provider_id>/"
_INVITATION = "roster-invitations/<id:pk>/"

urlpatterns = [
    # allauth finds the two callbacks by these names.
    path(
        "accounts/sign-in/oidc/callback/", views.callback, {"provider_id": "oidc"}, "openid_connect_callback"
    ),
    path("accounts/sign-in/github/callback/", views.callback, {"provider_id": "github"}, "github_callback"),
    path("accounts/sign-in/new/", views.newcomer, name="sign-in-new"),
    path(_PROVIDER, views.start, name="sign-in"),
    path(f"{_PROVIDER}onward/", views.onward, name="sign-in-onward"),
    path(f"{_PROVIDER}link/", views.link, name="sign-in-link"),
    path("accounts/sign-ins/<id:pk>/unlink/", views.unlink, name="sign-in-unlink"),
    path(f"accounts/{_INVITATION}", place_views.invitation, name="roster-invitation"),
    path(f"accounts/{_INVITATION}decline/", place_views.decline, name="roster-invitation-decline"),
]
api_urlpatterns = [
    path("me/sign-ins/", api.SignInList.as_view(), name="sign-ins"),
    path("me/sign-ins/<id:pk>/", api.SignInDetail.as_view(), name="sign-in"),
    path("roster-invitations/", api.RosterInvitationList.as_view(), name="roster-invitations"),
    path(f"{_INVITATION}accept/", api.RosterInvitationAccept.as_view(), name="roster-invitation-accept"),
    path(f"{_INVITATION}decline/", api.RosterInvitationDecline.as_view(), name="roster-invitation-decline"),
]
