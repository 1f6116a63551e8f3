from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from hotel_platform.accounts import views
from hotel_platform.accounts.api import Me

pages = [
    path("accounts/", views.account, name="account"),
    path("accounts/signup/", views.sign_up, name="sign-up"),
    path("accounts/signup/<slug:token>/", views.sign_up, name="invitation"),
    path("accounts/login/", LoginView.as_view(template_name="accounts/log_in.html"), name="log-in"),
    path("accounts/logout/", LogoutView.as_view(), name="log-out"),
    path("accounts/tokens/", views.tokens, name="tokens"),
    path("accounts/tokens/<slug:key>/revoke/", views.revoke_token, name="revoke-token"),
]
api = [path("me/", Me.as_view(), name="me")]
