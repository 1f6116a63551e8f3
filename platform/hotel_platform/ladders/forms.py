import re
from typing import Any, cast

from django import forms
from django.conf import settings

from hotel_bot.house import HOUSE_BOTS
from hotel_engine import BUILT_IN_RULESETS
from hotel_engine.ruleset_files import MAX_RULESET_BYTES
from hotel_platform.accounts.models import User
from hotel_platform.core.file_fields import KeptFileField
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.widgets import TIME_INPUT
from hotel_platform.ladders.models import MAIN_SLUG, Ladder, Season
from hotel_platform.ladders.selectors.ladders import may_change_game
from hotel_platform.ladders.services.ladders import MAX_BOTS_PER_OWNER, MAX_DEALS, MIN_LIMITS, LadderChanges
from hotel_platform.ladders.services.seasons import (
    DEFAULT_FINAL_MATCHES,
    MAX_FINAL_MATCHES,
    MAX_PODIUM_SHARE,
    SeasonStep,
)
from hotel_scoring.ratings import PLACEMENT_MATCHES


class UsernamesField(forms.CharField):
    """A list of user names, typed or pasted from a spreadsheet."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 2}), **options)

    def clean(self, value: Any) -> list[str]:
        return re.findall(r"[^\s,;\"]+", super().clean(value))


class LadderForm(forms.Form):
    name = forms.CharField(max_length=100)
    slug = forms.CharField(max_length=50, help_text="Its permanent URL name, such as spring-cup.")
    description = forms.CharField(
        required=False, max_length=20_000, widget=forms.Textarea({"rows": 4}), help_text="In Markdown."
    )
    ruleset = forms.ChoiceField()
    ruleset_file = KeptFileField(
        max_kept_bytes=MAX_RULESET_BYTES,
        label="Or upload a ruleset",
        required=False,
        allow_empty_file=True,
        help_text='A TOML file. It can start with extends = "classic" and list only what differs.',
    )
    seats = forms.TypedChoiceField(
        choices=[(seats, seats) for seats in (2, 3, 4)],
        coerce=int,
        initial=4,
        help_text="Only two-seat tables are safe from feeding.",
    )
    deals = forms.IntegerField(label="Deals per match", min_value=1, max_value=MAX_DEALS, initial=8)
    game_seconds = forms.FloatField(label="CPU seconds per game", required=False)
    decision_seconds = forms.FloatField(label="Plus per decision", required=False)
    startup_seconds = forms.FloatField(label="Seconds to start", required=False)
    memory_mib = forms.IntegerField(label="Memory in MiB", required=False)
    wall_factor = forms.IntegerField(label="Wall time per CPU time", required=False)
    wall_slack_seconds = forms.FloatField(label="Plus wall seconds", required=False)
    extra_house_bots = forms.MultipleChoiceField(
        label="More house bots",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="These are stronger than the house bots that always play, and their matches take longer.",
    )
    bots_per_owner = forms.IntegerField(
        label="Active bots per person", min_value=1, max_value=MAX_BOTS_PER_OWNER, initial=1
    )
    is_private = forms.BooleanField(
        label="Private",
        required=False,
        help_text="It is by invitation, and only its organisers and those who are invited or entered see it. "
        "Turning this off publishes all its past results and games.",
    )
    by_invitation = forms.BooleanField(
        label="By invitation only", required=False, help_text="Otherwise any author can join."
    )
    enters_authors = forms.BooleanField(
        label="Enter authors without asking",
        required=False,
        help_text="Its organisers choose who is eligible, so they can then read one bot of any author.",
    )
    invited = UsernamesField(
        help_text="User names. A team can join if one member is invited. "
        "To invite a whole class, press Classes on the ladder's Manage page."
    )
    organisers = UsernamesField(help_text="The user names of the organisers who run it.")
    run_by_all_organisers = forms.BooleanField(label="Every organiser of the arena runs it", required=False)
    paused = forms.BooleanField(
        label="Start paused", required=False, help_text="No match is played until you resume it."
    )

    def __init__(self, *args: Any, user: User, ladder: Ladder | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        if not user.is_superuser:
            del self.fields["enters_authors"]
        names = dict.fromkeys([ladder.ruleset.name, *BUILT_IN_RULESETS] if ladder else BUILT_IN_RULESETS)
        cast(forms.ChoiceField, self.fields["ruleset"]).choices = [(name, name) for name in names]
        cast(forms.ChoiceField, self.fields["extra_house_bots"]).choices = [
            (name, f"house:{name}") for name, bot in HOUSE_BOTS.items() if not bot.on_ladder
        ]
        for name in MIN_LIMITS:
            self.fields[name].help_text = f"Up to {getattr(settings.HOTEL_LIMITS, name):g}."
        if ladder is None:
            return
        del self.fields["slug"], self.fields["paused"]
        if ladder.slug == MAIN_SLUG:
            del self.fields["is_private"]
        self.initial = {name: getattr(ladder, name, None) for name in self.fields} | ladder.match_limits
        self.initial["ruleset"] = ladder.ruleset.name
        for name in ("invited", "organisers"):
            self.initial[name] = ", ".join(sorted(getattr(ladder, name).values_list("username", flat=True)))
        if not may_change_game(ladder.latest_season()):
            del self.fields["ruleset_file"]
            for name in ("ruleset", "seats"):
                self.fields[name].disabled = True
                self.fields[name].help_text = "This can change again once the season has closed."

    @property
    def changes(self) -> LadderChanges:
        limits = {name: self.cleaned_data[name] for name in MIN_LIMITS}
        return cast(LadderChanges, self.cleaned_data | {"limits": limits})


class SeasonForm(forms.Form):
    step = forms.ChoiceField(choices=SeasonStep.choices)
    final_matches = forms.IntegerField(required=False, min_value=1, max_value=MAX_FINAL_MATCHES)
    podium_share = forms.FloatField(required=False)


class ScheduleForm(forms.Form):
    deadline = forms.DateTimeField(required=False, widget=TIME_INPUT)
    final_starts_at = forms.DateTimeField(label="Start of the final run", required=False, widget=TIME_INPUT)
    final_matches = forms.IntegerField(
        label="Matches for each version in the final run",
        required=False,
        min_value=PLACEMENT_MATCHES,
        max_value=MAX_FINAL_MATCHES,
    )
    podium_share = forms.FloatField(
        label="Podium run, as a share of the final run",
        required=False,
        min_value=0,
        max_value=MAX_PODIUM_SHARE,
        help_text="Extra matches for those who could still take a top place. 0.5 is half as many again.",
    )

    def __init__(self, *args: Any, season: Season) -> None:
        super().__init__(*args)
        self.initial = {name: getattr(season, name) for name in self.fields}
        self.initial["final_matches"] = season.final_matches or DEFAULT_FINAL_MATCHES
        if season.is_sealed:
            del self.fields["deadline"]


class ExtensionForm(forms.Form):
    user = forms.CharField(label="User name", required=False)
    team = forms.CharField(label="Or a team's name", required=False)
    deadline = forms.DateTimeField(label="Until", widget=TIME_INPUT)


class VersionForm(forms.Form):
    version = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)


class RulingForm(VersionForm):
    match = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    season = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    reason = forms.CharField()
