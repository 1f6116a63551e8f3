from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import MAX_NAME_LENGTH, validate_new_username
from hotel_platform.core.throttling import RateLimit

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
    help_text = "Optional. It is never shown, and only gets the reset links that you ask for."
    return forms.EmailField(required=False, max_length=254, help_text=help_text)


class SignUpForm(forms.Form):
    username = UsernameField(
        max_length=MAX_NAME_LENGTH,
        help_text="Shown beside your bots. Letters, digits and @ . + - _",
        widget=forms.TextInput({"autofocus": True}),
    )
    password = _new_password_field("Password")
    email = _email_field()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not conf.MAIL_SERVER:
            del self.fields["email"]

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        validate_new_username(name)
        return name


class NewPasswordForm(forms.Form):
    password = _new_password_field("New password")


class ResetRequestForm(forms.Form):
    account = forms.CharField(label="Username or email", max_length=254)


class CurrentPasswordForm(forms.Form):
    """Asks for the password, so that someone at an unattended screen cannot make the change."""

    current = forms.CharField(
        label="Current password",
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._user = user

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
