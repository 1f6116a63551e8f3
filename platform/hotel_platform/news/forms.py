from django import forms

from hotel_platform.news.models import KIND_LABELS, MAX_BODY_LENGTH, MAX_TITLE_LENGTH


class AnnouncementForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE_LENGTH)
    body = forms.CharField(
        label="Text",
        required=False,
        max_length=MAX_BODY_LENGTH,
        widget=forms.Textarea({"rows": 8}),
        help_text="In Markdown.",
    )


class MailForm(forms.Form):
    kinds = forms.MultipleChoiceField(
        label="Also send me a mail for",
        required=False,
        choices=KIND_LABELS,
        widget=forms.CheckboxSelectMultiple,
    )
