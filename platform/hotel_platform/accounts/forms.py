from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.http import HttpRequest

from hotel_platform import hooks
from hotel_platform.accounts import conf
from hotel_platform.accounts.authentication import has_just_logged_in
from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import require_user
from hotel_platform.accounts.services.names import validate_chosen_name
from hotel_platform.accounts.services.users import MAX_NAME_LENGTH
from hotel_platform.core.throttling import RateLimit
from hotel_platform.core.validation import get_post_data

_PASSWORD_CHECK_LIMIT = RateLimit("tries at your password", 20, 3600)


def _new_password_field(label: str) -> forms.CharField:
    return forms.CharField(
        label=label,
        strip=False,
        max_length=1000,
        validators=[password_validation.validate_password],
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


def _email_field() -> forms.EmailField:
    help_text = "Optional. It is never shown, and gets only the links and notifications that you ask for."
    return forms.EmailField(required=False, max_length=254, help_text=help_text)


class UsernameForm(forms.Form):
    username = UsernameField(
        max_length=MAX_NAME_LENGTH,
        help_text="Shown beside your bots. Letters, digits and @ . + - _",
        widget=forms.TextInput({"autofocus": True}),
    )

    def __init__(self, *args: Any, user: User | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self._user = user

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        validate_chosen_name(name, self._user)
        return name


class SignUpForm(UsernameForm):
    password = _new_password_field("Password")
    email = _email_field()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not conf.MAIL_SERVER:
            del self.fields["email"]


class NewPasswordForm(forms.Form):
    password = _new_password_field("New password")


class ResetRequestForm(forms.Form):
    account = forms.CharField(label="Username or email", max_length=254)


class CurrentPasswordForm(forms.Form):
    """Asks for the password, so that someone at an unattended screen cannot make the change.

    Someone who has no use for a password must instead have logged in during the last few minutes.
    """

    current = forms.CharField(
        label="Current password",
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(get_post_data(request), **options)
        user = self._user = require_user(request)
        # After passwords are turned off, one that is left still lets its owner link a provider.
        if not user.has_usable_password() or (not conf.PASSWORDS and any(hooks.can_sign_in.call(user))):
            del self.fields["current"]
        self.needs_log_in = "current" not in self.fields and not has_just_logged_in(request)

    def clean(self) -> None:
        if self.needs_log_in:
            raise forms.ValidationError("Sign in again first, to show that it is you.")

    def clean_current(self) -> None:
        _PASSWORD_CHECK_LIMIT.hit(f"user {self._user.pk}")
        if not self._user.check_password(self.cleaned_data["current"]):
            raise forms.ValidationError("That is not your password.")


class ChangePasswordForm(CurrentPasswordForm):
    password = _new_password_field("New password")


class EmailForm(CurrentPasswordForm):
    email = _email_field()
    field_order = ["email", "current"]


class OrganiserForm(forms.Form):
    """Names an account. `cleaned_data["username"]` is its `User`."""

    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))

    def clean_username(self) -> User:
        user = User.objects.named(self.cleaned_data["username"])
        if user is None:
            raise forms.ValidationError("No account has that name. Check its spelling.")
        return user


class InviteForm(forms.Form):
    count = forms.IntegerField(label="How many", min_value=1, max_value=100, initial=1)
    organiser = forms.BooleanField(label="They become organisers", required=False)
