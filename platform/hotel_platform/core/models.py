from django.db import models


class FormSubmission(models.Model):
    """The latest request from one rendering of a form. `core.repeated_forms` answers its repeats."""

    form_digest = models.CharField(max_length=64, primary_key=True)
    request_digest = models.CharField(max_length=64)
    started_at = models.DateTimeField()
    response = models.BinaryField(null=True, help_text="Encrypted. Null while the view runs.")
