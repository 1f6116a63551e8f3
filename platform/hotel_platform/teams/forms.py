from django import forms

from hotel_platform.teams.models import MAX_NAME_LENGTH


class TeamForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)


class InvitationForm(forms.Form):
    username = forms.CharField(label="Invite by user name")
