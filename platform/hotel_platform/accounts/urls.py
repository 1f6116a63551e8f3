from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from hotel_platform.accounts import organising, password_views, views
from hotel_platform.accounts.api import Me

urlpatterns = [
    path("accounts/", views.account, name="account"),
    path("accounts/signup/", views.sign_up, name="sign-up"),
    path("accounts/signup/<slug:token>/", views.sign_up, name="invitation"),
    path("accounts/login/", LoginView.as_view(template_name="accounts/log_in.html"), name="log-in"),
    path("accounts/logout/", LogoutView.as_view(), name="log-out"),
    path("accounts/password/", password_views.change_password, name="change-password"),
    path("accounts/email/", password_views.change_email, name="change-email"),
    path("accounts/forgotten/", password_views.forgotten, name="forgotten-password"),
    path("accounts/delete/", views.delete, name="delete-account"),
    path("accounts/tokens/", views.tokens, name="tokens"),
    path("accounts/tokens/<slug:key>/revoke/", views.revoke_token, name="revoke-token"),
    # Short, because it is typed from paper.
    path("key/<slug:code>/", password_views.password_link, name="password-link"),
    path("organise/invitations/", organising.invitations, name="invitations"),
    path("organise/invitations/revoke/", organising.revoke_invitations, name="revoke-invitations"),
    path("organise/organisers/", organising.organisers, name="organisers"),
    path("organise/organisers/<id:pk>/dismiss/", organising.dismiss, name="dismiss-organiser"),
]
api_urlpatterns = [path("me/", Me.as_view(), name="me")]
