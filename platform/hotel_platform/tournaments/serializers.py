"""What the API takes and gives. Results are read from a `Board`, so nothing here can show them early."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hotel_engine import BUILT_IN_RULESETS
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.serializers import PageField
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments import setting_up
from hotel_platform.tournaments.forms import MAX_REASON
from hotel_platform.tournaments.models import Entry, Invitation, State, Tournament
from hotel_scoring.tournaments import Criterion, DecidedBy, ExitKind, Side, Stage
from hotel_scoring.tournaments.plan import MAX_ENTRANTS

Plain = serializers.Serializer[Any]


def _word(*words: str, **options: Any) -> serializers.CharField:
    """One of some words, to which a later release may add."""
    return serializers.CharField(help_text=f"One of: {', '.join(words)}.", **options)


def _id() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID)


class _LadderField(serializers.SlugRelatedField[Ladder]):
    def to_internal_value(self, data: Any) -> Ladder:
        return super().to_internal_value(serializers.SlugField(max_length=50).run_validation(data))


class TournamentSettingsSerializer(serializers.ModelSerializer[Tournament]):
    slug = serializers.SlugField(max_length=50, required=False, help_text="By default, made from the name.")
    ladder = _LadderField("slug", queryset=Ladder.objects.all(), required=False, allow_null=True)
    ruleset = serializers.CharField(required=False, help_text=f"One of: {', '.join(BUILT_IN_RULESETS)}.")
    ruleset_toml = serializers.CharField(required=False, help_text="A ruleset file's text, in its place.")

    class Meta:
        model = Tournament
        fields = ["slug", *setting_up.SETTINGS, "ruleset", "ruleset_toml"]

    def validate_ruleset(self, name: str) -> str:
        if name not in BUILT_IN_RULESETS:
            raise serializers.ValidationError(
                f"Name one of {', '.join(BUILT_IN_RULESETS)}, or send ruleset_toml."
            )
        return name

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        """With the stored ruleset in place of its name or text."""
        toml = given.pop("ruleset_toml", None)
        if ruleset := setting_up.chosen_ruleset(given.pop("ruleset", None), toml and toml.encode()):
            given["ruleset"] = ruleset
        return given


class TournamentSerializer(serializers.ModelSerializer[Tournament]):
    state = _word(*State.values, source="shown_state")
    organiser = serializers.CharField(source="organiser.username")
    ladder = serializers.CharField(source="ladder.slug", allow_null=True)
    ruleset = serializers.CharField(source="ruleset.name")
    lot = serializers.CharField(allow_blank=True, help_text="The seed of the lot, once it is drawn.")
    problem = serializers.CharField(allow_blank=True, help_text="Why a scheduled start failed.")
    url = PageField()

    class Meta:
        model = Tournament
        fields = ["slug", "state", "organiser", *setting_up.SETTINGS, "ruleset", "lot", "problem", "url"]


class TournamentEntrySerializer(serializers.ModelSerializer[Entry]):
    name = serializers.CharField(source="bot.name")
    owner = serializers.CharField(source="bot.author", allow_null=True)

    class Meta:
        model = Entry
        fields = ["id", "bot", "name", "owner", "version", "seed"]


class TournamentInvitationSerializer(serializers.ModelSerializer[Invitation]):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Invitation
        fields = ["id", "username"]


class TournamentBotSerializer(Plain):
    bot = _id()


class TournamentInviteesSerializer(Plain):
    usernames = serializers.ListField(child=serializers.CharField(max_length=150), max_length=MAX_ENTRANTS)


class TournamentSeedsSerializer(Plain):
    entries = serializers.ListField(
        child=_id(), max_length=MAX_ENTRANTS, help_text="Ids, the top seed first."
    )

    def validate_entries(self, entries: list[int]) -> list[int]:
        if len(set(entries)) < len(entries):
            raise serializers.ValidationError("An entry is listed twice.")
        return entries


class TournamentReasonSerializer(Plain):
    reason = serializers.CharField(max_length=MAX_REASON, default="", allow_blank=True, help_text="Public.")


class TournamentRevealSerializer(Plain):
    round = serializers.IntegerField(
        min_value=1,
        default=None,
        allow_null=True,
        help_text="By default the next. Named, it is safe to repeat.",
    )


class TournamentRulingSerializer(Plain):
    ranks = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_SEATS),
        min_length=MIN_SEATS,
        max_length=MAX_SEATS,
        help_text="For each of the table's seats, in their order.",
    )
    reason = serializers.CharField(max_length=MAX_REASON, help_text="Public.")


class StageForecastSerializer(Plain):
    stage = _word(*Stage)
    rounds = serializers.IntegerField()
    matches = serializers.IntegerField()
    games = serializers.IntegerField()
    stronger_wins = serializers.FloatField(help_text="How often a bot that wins 55% of games tops a table.")
    equal_wins = serializers.FloatField()


class TournamentForecastSerializer(Plain):
    entrants = serializers.IntegerField()
    rounds = serializers.IntegerField(source="forecast.rounds")
    matches = serializers.IntegerField(source="forecast.matches")
    games = serializers.IntegerField(source="forecast.games")
    stages = StageForecastSerializer(source="forecast.stages", many=True)
    slots = serializers.IntegerField(help_text="Of the live workers.")
    seconds = serializers.IntegerField(
        allow_null=True, help_text="Null with no worker, or no match to go by."
    )


class TournamentExitSerializer(Plain):
    kind = _word(*ExitKind)
    round = serializers.IntegerField()
    reason = serializers.CharField(allow_blank=True)


class LeagueFiguresSerializer(Plain):
    place = serializers.IntegerField(allow_null=True)
    played = serializers.IntegerField()
    byes = serializers.IntegerField()
    points = serializers.FloatField()
    average = serializers.FloatField()
    tie_break = serializers.FloatField()
    game_ratio = serializers.FloatField()
    ahead_by = _word(*Criterion, allow_null=True)


class _OfPlayer(Plain):
    entry = serializers.IntegerField(source="player.entry.pk")
    name = serializers.CharField(source="player.name")


class TournamentStandingSerializer(_OfPlayer):
    place = serializers.IntegerField(allow_null=True, help_text="Null for an entrant who left.")
    owner = serializers.CharField(source="player.entry.bot.author", allow_null=True)
    bot = serializers.IntegerField(source="player.entry.bot_id")
    version = serializers.IntegerField(source="player.entry.version_id")
    seed = serializers.IntegerField(source="player.entry.seed")
    exit = TournamentExitSerializer(source="player.exit", allow_null=True)
    group = serializers.IntegerField(allow_null=True)
    league = LeagueFiguresSerializer(allow_null=True)


class TournamentSeatSerializer(_OfPlayer):
    rank = serializers.IntegerField(allow_null=True)
    points = serializers.FloatField(allow_null=True, help_text="Games won.")


class TournamentTableSerializer(Plain):
    number = serializers.IntegerField()
    stage = _word(*Stage, source="outcome.table.stage")
    group = serializers.IntegerField(allow_null=True)
    seats = TournamentSeatSerializer(many=True)
    decided_by = _word(*DecidedBy, source="outcome.decided_by", allow_null=True)
    within_luck = serializers.BooleanField()
    shared_owner = serializers.BooleanField()
    ruling = serializers.CharField(allow_blank=True)
    matches = serializers.SerializerMethodField()

    @extend_schema_field(serializers.ListField(child=serializers.IntegerField()))
    def get_matches(self, table: Any) -> list[int]:
        return list(self.context["matches"].get(table.number - 1, ()))


class TournamentRoundSerializer(Plain):
    number = serializers.IntegerField()
    tables = TournamentTableSerializer(many=True)
    byes = serializers.ListField(child=serializers.IntegerField(), help_text="Entry ids.")


class BracketFeedSerializer(Plain):
    node = serializers.IntegerField(help_text="An index in this list.")
    loser = serializers.BooleanField()


class BracketNodeSerializer(Plain):
    side = _word(*Side)
    column = serializers.IntegerField()
    feeds = BracketFeedSerializer(many=True)
    entries = serializers.ListField(child=serializers.IntegerField())
    winner = serializers.IntegerField(allow_null=True)
    round = serializers.IntegerField(allow_null=True)
    table = serializers.IntegerField(allow_null=True)


class StuckMatchSerializer(Plain):
    round = serializers.IntegerField(source="fixture.round")
    table = serializers.IntegerField(source="fixture.table_number")
    match = serializers.IntegerField(source="fixture.match_id")
    why = serializers.CharField()
    can_retry = serializers.BooleanField()
