from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from hotel_platform.accounts import api, organiser_views, views

urlpatterns = [
    path("accounts/", views.account, name="account"),
    path("accounts/signup/", views.sign_up, name="sign-up"),
    path("accounts/signup/<slug:token>/", views.sign_up, name="invitation"),
    path("accounts/login/", LoginView.as_view(template_name="accounts/log_in.html"), name="log-in"),
    path("accounts/logout/", LogoutView.as_view(), name="log-out"),
    path("accounts/password/", views.change_password, name="change-password"),
    path("accounts/email/", views.change_email, name="change-email"),
    path("accounts/forgotten/", views.forgotten_password, name="forgotten-password"),
    path("accounts/delete/", views.delete_account, name="delete-account"),
    path("accounts/tokens/", views.tokens, name="tokens"),
    path("accounts/tokens/<slug:key>/revoke/", views.revoke_token, name="revoke-token"),
    # Short, because it is typed from paper.
    path("key/<slug:code>/", views.password_link, name="password-link"),
    path("organise/", organiser_views.organise, name="organise"),
    path("organise/invitations/", organiser_views.invitations, name="invitations"),
    path("organise/invitations/revoke/", organiser_views.revoke_invitations, name="revoke-invitations"),
    path("organise/organisers/", organiser_views.organisers, name="organisers"),
    path("organise/organisers/<id:pk>/dismiss/", organiser_views.dismiss_organiser, name="dismiss-organiser"),
]
api_urlpatterns = [path("me/", api.CurrentUser.as_view(), name="me")]
