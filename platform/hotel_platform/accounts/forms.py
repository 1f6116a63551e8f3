from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.http import HttpRequest, QueryDict

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services import MAX_NAME_LENGTH, check_username
from hotel_platform.core.throttling import Rate

_PASSWORD_TRIES = Rate("tries at your password", 20, 3600)


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data, or None for a form that is yet to be filled in."""
    return request.POST if request.method == "POST" else None


def _new_password(label: str) -> forms.CharField:
    return forms.CharField(
        label=label,
        strip=False,
        max_length=1000,
        validators=[password_validation.validate_password],
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


def _email() -> forms.EmailField:
    help_text = "Optional. It is never shown, and only gets the reset links that you ask for."
    return forms.EmailField(required=False, max_length=254, help_text=help_text)


class SignUpForm(forms.Form):
    username = UsernameField(
        max_length=MAX_NAME_LENGTH,
        help_text="Shown beside your bots. Letters, digits and @ . + - _",
        widget=forms.TextInput({"autofocus": True}),
    )
    password = _new_password("Password")
    email = _email()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not conf.MAIL_SERVER:
            del self.fields["email"]

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        check_username(name)
        return name


class NewPasswordForm(forms.Form):
    password = _new_password("New password")


class ForgottenForm(forms.Form):
    account = forms.CharField(label="Username or email", max_length=254)


class ConfirmedForm(forms.Form):
    """For changes that someone at a screen left open must not be able to make."""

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
        _PASSWORD_TRIES.spend(f"user {self._user.pk}")
        if not self._user.check_password(self.cleaned_data["current"]):
            raise forms.ValidationError("That is not your password.")


class ChangePasswordForm(ConfirmedForm):
    password = _new_password("New password")


class EmailForm(ConfirmedForm):
    email = _email()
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
