from django.core.validators import RegexValidator, URLValidator
from django.db import models


class FormSubmission(models.Model):
    """The latest request from one rendering of a form. `core.repeated_forms` answers its repeats."""

    form_digest = models.CharField(max_length=64, primary_key=True)
    request_digest = models.CharField(max_length=64)
    started_at = models.DateTimeField()
    response = models.BinaryField(null=True, help_text="Encrypted. Null while the view runs.")


class Branding(models.Model):
    """The arena's name and look. There is at most one row, and without it the defaults apply."""

    name = models.CharField(max_length=60, default="Hotel Arena")
    colour = models.CharField(
        max_length=7,
        blank=True,
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Give a colour in the form #1a5fb4.")],
        help_text="Of the top bar, such as #1a5fb4. Its text is black or white, whichever is easier to read.",
    )
    forum_url = models.CharField(
        "forum",
        max_length=500,
        blank=True,
        validators=[URLValidator(["https", "http"], message="Give an address that starts with https://.")],
        help_text="The address of your forum or chat, for a link in the top bar.",
    )
    privacy_notice = models.TextField(
        max_length=20_000, blank=True, help_text="In Markdown. Every page links to it."
    )
    logo = models.BinaryField(default=bytes)
    logo_type = models.CharField(max_length=20, blank=True, help_text="Empty if there is no logo.")
    changed_at = models.DateTimeField(auto_now=True)

    @property
    def cache_key(self) -> str:
        """Goes in the URLs of the logo and the stylesheet, so that browsers can keep them until a change."""
        return f"{self.changed_at:%Y%m%d%H%M%S%f}"
