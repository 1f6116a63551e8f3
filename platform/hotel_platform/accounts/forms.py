from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField

from hotel_platform.accounts.services import MAX_NAME_LENGTH, check_username


class SignUpForm(forms.Form):
    username = UsernameField(
        max_length=MAX_NAME_LENGTH,
        help_text="Shown beside your bots. Letters, digits and @ . + - _",
        widget=forms.TextInput({"autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        max_length=1000,
        validators=[password_validation.validate_password],
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        check_username(name)
        return name
