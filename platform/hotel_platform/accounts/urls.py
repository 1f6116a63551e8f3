from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from hotel_platform.accounts import api, organiser_views, views

urlpatterns = [
    path("accounts/", views.account, name="account"),
    path("accounts/signup/", views.sign_up, name="sign-up"),
    path("accounts/signup/<slug:token>/", views.sign_up, name="invitation"),
    path("accounts/login/", views.log_in_page, name="log-in"),
    path("accounts/logout/", login_not_required(LogoutView.as_view()), name="log-out"),
    path("accounts/password/", views.change_password, name="change-password"),
    path("accounts/email/", views.change_email, name="change-email"),
    path("accounts/email/confirm/", views.request_confirmation, name="request-confirmation"),
    path("accounts/email/confirm/<str:code>/", views.confirm_email, name="confirm-email"),
    path("accounts/name/", views.change_name, name="change-name"),
    path("accounts/forgotten/", views.forgotten_password, name="forgotten-password"),
    path("accounts/delete/", views.delete_account, name="delete-account"),
    path("accounts/tokens/", views.tokens, name="tokens"),
    path("accounts/tokens/<slug:key>/revoke/", views.revoke_token, name="revoke-token"),
    # Short, because they are typed from paper or from another screen.
    path("cli/<slug:code>/", views.terminal_login, name="terminal-login"),
    path("key/<slug:code>/", views.password_link, name="password-link"),
    path("organise/", organiser_views.organise, name="organise"),
    path("organise/invitations/", organiser_views.invitations, name="invitations"),
    path("organise/invitations/revoke/", organiser_views.revoke_invitations, name="revoke-invitations"),
    path("organise/organisers/", organiser_views.organisers, name="organisers"),
    path("organise/organisers/<id:pk>/dismiss/", organiser_views.dismiss_organiser, name="dismiss-organiser"),
]
api_urlpatterns = [
    path("me/", api.CurrentUser.as_view(), name="me"),
    path("me/email/", api.Email.as_view(), name="my-email"),
    path("me/email/confirm/", api.EmailConfirmation.as_view(), name="request-confirmation"),
    path("logins/", api.LoginStart.as_view(), name="logins"),
    path("logins/token/", api.LoginToken.as_view(), name="login-token"),
]
