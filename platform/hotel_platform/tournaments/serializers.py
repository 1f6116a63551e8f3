"""The API's requests and responses. Results come from a `Scoreboard`, which omits held rounds."""

from functools import partial
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hotel_engine import BUILT_IN_RULESETS
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_platform.bots.models import Version
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments.forms import MAX_REASON_LENGTH
from hotel_platform.tournaments.models import Entry, Invitation, State, Tournament
from hotel_platform.tournaments.selectors.receipts import get_wait
from hotel_platform.tournaments.services import configuration
from hotel_scoring.tournaments import Criterion, DecidedBy, ExitKind, Side, Stage
from hotel_scoring.tournaments.plan import MAX_ENTRANTS

_Serializer = serializers.Serializer[Any]
_id_field = partial(serializers.IntegerField, min_value=1, max_value=MAX_ID)
_BUILT_IN_NAMES = ", ".join(BUILT_IN_RULESETS)


def _choice_field(*values: str, **options: Any) -> serializers.CharField:
    """A string and not an enum in the schema, because a later release may add values."""
    return serializers.CharField(help_text=f"One of: {', '.join(values)}.", **options)


class _LadderField(serializers.SlugRelatedField[Ladder]):
    def get_queryset(self) -> QuerySet[Ladder]:
        request = self.context.get("request")
        return Ladder.objects.visible_to(request.user if request else AnonymousUser())

    def to_internal_value(self, data: Any) -> Ladder:
        return super().to_internal_value(serializers.SlugField(max_length=50).run_validation(data))


class TournamentSettingsSerializer(serializers.ModelSerializer[Tournament]):
    slug = serializers.SlugField(max_length=50, required=False, help_text="By default, made from the name.")
    ladder = _LadderField("slug", queryset=Ladder.objects.none(), required=False, allow_null=True)
    organisers = serializers.ListField(
        child=serializers.CharField(),
        max_length=100,
        required=False,
        help_text="Usernames. It replaces the list.",
    )
    ruleset = serializers.CharField(required=False, help_text=f"One of: {_BUILT_IN_NAMES}.")
    ruleset_toml = serializers.CharField(required=False, help_text="The text of a custom ruleset file.")

    class Meta:
        model = Tournament
        fields = ["slug", *configuration.SETTINGS, "ruleset", "ruleset_toml", "organisers"]

    def validate_ruleset(self, name: str) -> str:
        if name not in BUILT_IN_RULESETS:
            raise serializers.ValidationError(f"Name one of {_BUILT_IN_NAMES}, or send ruleset_toml.")
        return name

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        """Replace the ruleset's name or text with the stored ruleset."""
        toml = values.pop("ruleset_toml", None)
        if ruleset := configuration.resolve_ruleset(values.pop("ruleset", None), toml and toml.encode()):
            values["ruleset"] = ruleset
        return values


class TournamentSerializer(serializers.ModelSerializer[Tournament]):
    state = _choice_field(*State.values, source="public_state")
    organiser = serializers.CharField(source="organiser.username", help_text="The first of `organisers`.")
    organisers = serializers.SerializerMethodField()
    ladder = serializers.SerializerMethodField(help_text="Also null if it is private, and not for you.")
    ruleset = serializers.CharField(source="ruleset.name")
    lot = serializers.CharField(allow_blank=True, help_text="The seed of the lot, once it is drawn.")
    problem = serializers.CharField(allow_blank=True, help_text="Why a scheduled start failed.")
    waiting_for = serializers.SerializerMethodField(
        help_text="The builds and extensions that delay the start."
    )
    url = PageUrlField()

    class Meta:
        model = Tournament
        fields = ["slug", "state", "organiser", *configuration.SETTINGS, "ruleset", "lot", "problem", "url"]
        fields += ["waiting_for", "organisers"]

    def get_organisers(self, tournament: Tournament) -> list[str]:
        return [user.username for user in tournament.organisers]

    def get_ladder(self, tournament: Tournament) -> str | None:
        ladder = tournament.ladder
        return ladder.slug if ladder and ladder.is_visible_to(self.context["request"].user) else None

    def get_waiting_for(self, tournament: Tournament) -> str:
        return str(get_wait(tournament))


class TournamentStepSerializer(TournamentSerializer):
    warning = serializers.SerializerMethodField(
        help_text="Late work that this step admits, or what it awaits."
    )

    class Meta(TournamentSerializer.Meta):
        fields = [*TournamentSerializer.Meta.fields, "warning"]

    def get_warning(self, tournament: Tournament) -> str:
        return str(self.context["warning"])


class TournamentVersionSerializer(serializers.ModelSerializer[Version]):
    digest = serializers.CharField(source="package_id", allow_null=True, help_text="The package's SHA-256.")

    class Meta:
        model = Version
        fields = ["id", "number", "digest"]


class TournamentReceiptSerializer(_Serializer):
    state = _choice_field("expected", "building", "sealed")
    version = TournamentVersionSerializer(source="choice.version", allow_null=True)
    uploaded_at = serializers.DateTimeField(source="choice.uploaded_at", allow_null=True)
    is_kept = serializers.BooleanField(help_text="Its author chose this version over the newest.")
    building = TournamentVersionSerializer(
        source="choice.building", many=True, help_text="Newer uploads in time. The first that works plays."
    )
    people = serializers.ListField(child=serializers.CharField())
    deadline = serializers.DateTimeField(allow_null=True, help_text="The tournament's, or its extension's.")
    has_extension = serializers.BooleanField()
    withdrawn_at = serializers.DateTimeField(source="entry.withdrawn_at", allow_null=True)


class TournamentEntrySerializer(serializers.ModelSerializer[Entry]):
    name = serializers.CharField(source="bot.name")
    owner = serializers.CharField(source="bot.author", allow_null=True)
    receipt = serializers.SerializerMethodField(help_text="Null except for its authors and the organiser.")

    class Meta:
        model = Entry
        fields = ["id", "bot", "name", "owner", "version", "seed", "receipt"]

    @extend_schema_field(TournamentReceiptSerializer(allow_null=True))
    def get_receipt(self, entry: Entry) -> dict[str, Any] | None:
        receipt = self.context["receipts"].get(entry.pk)
        return dict(TournamentReceiptSerializer(receipt).data) if receipt else None


class TournamentInvitationSerializer(serializers.ModelSerializer[Invitation]):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Invitation
        fields = ["id", "username"]


class TournamentBotSerializer(_Serializer):
    bot = _id_field()
    version = _id_field(
        required=False, allow_null=True, help_text="The id of a version to keep. With null, the newest plays."
    )


class TournamentExtensionSerializer(_Serializer):
    deadline = serializers.DateTimeField()


class TournamentInviteesSerializer(_Serializer):
    usernames = serializers.ListField(child=serializers.CharField(max_length=150), max_length=MAX_ENTRANTS)


class TournamentSeedsSerializer(_Serializer):
    entries = serializers.ListField(child=_id_field(), max_length=MAX_ENTRANTS, help_text="Ids, best first.")

    def validate_entries(self, entries: list[int]) -> list[int]:
        if len(set(entries)) < len(entries):
            raise serializers.ValidationError("An entry is listed twice.")
        return entries


class TournamentReasonSerializer(_Serializer):
    reason = serializers.CharField(
        max_length=MAX_REASON_LENGTH, default="", allow_blank=True, help_text="Public."
    )


class TournamentRevealSerializer(_Serializer):
    round = serializers.IntegerField(
        min_value=1, default=None, allow_null=True, help_text="The next round. Send it to make retries safe."
    )


class TournamentRulingSerializer(_Serializer):
    ranks = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_SEATS),
        min_length=MIN_SEATS,
        max_length=MAX_SEATS,
        help_text="One rank for each of the table's seats, in order.",
    )
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH, help_text="Public.")


class StageForecastSerializer(_Serializer):
    stage = _choice_field(*Stage)
    rounds = serializers.IntegerField()
    matches = serializers.IntegerField()
    games = serializers.IntegerField()
    stronger_wins = serializers.FloatField(help_text="How often a bot that wins 55% of games tops a table.")
    equal_wins = serializers.FloatField()


class TournamentForecastSerializer(_Serializer):
    entrants = serializers.IntegerField()
    rounds = serializers.IntegerField(source="forecast.rounds")
    matches = serializers.IntegerField(source="forecast.matches")
    games = serializers.IntegerField(source="forecast.games")
    stages = StageForecastSerializer(source="forecast.stages", many=True)
    slots = serializers.IntegerField(help_text="The total slots of the running workers.")
    seconds = serializers.IntegerField(allow_null=True, help_text="Null without a worker or a past match.")


class TournamentExitSerializer(_Serializer):
    kind = _choice_field(*ExitKind)
    round = serializers.IntegerField()
    reason = serializers.CharField(allow_blank=True)


class LeagueFiguresSerializer(_Serializer):
    place = serializers.IntegerField(allow_null=True)
    played = serializers.IntegerField()
    byes = serializers.IntegerField()
    points = serializers.FloatField()
    average = serializers.FloatField()
    tie_break = serializers.FloatField()
    game_ratio = serializers.FloatField()
    ahead_by = _choice_field(*Criterion, allow_null=True)


class _PlayerSerializer(_Serializer):
    entry = serializers.IntegerField(source="player.entry.pk")
    name = serializers.CharField(source="player.name")


class TournamentStandingSerializer(_PlayerSerializer):
    place = serializers.IntegerField(allow_null=True, help_text="Null for an entrant who left.")
    owner = serializers.CharField(source="player.entry.bot.author", allow_null=True)
    bot = serializers.IntegerField(source="player.entry.bot_id")
    version = serializers.IntegerField(source="player.entry.version_id")
    seed = serializers.IntegerField(source="player.entry.seed")
    exit = TournamentExitSerializer(source="player.exit", allow_null=True)
    group = serializers.IntegerField(allow_null=True)
    league = LeagueFiguresSerializer(allow_null=True)


class TournamentSeatSerializer(_PlayerSerializer):
    rank = serializers.IntegerField(allow_null=True)
    points = serializers.FloatField(allow_null=True, help_text="Games won.")


class TournamentTableSerializer(_Serializer):
    number = serializers.IntegerField()
    stage = _choice_field(*Stage, source="outcome.table.stage")
    group = serializers.IntegerField(allow_null=True)
    seats = TournamentSeatSerializer(many=True)
    decided_by = _choice_field(*DecidedBy, source="outcome.decided_by", allow_null=True)
    within_luck = serializers.BooleanField()
    shared_owner = serializers.BooleanField()
    ruling = serializers.CharField(allow_blank=True)
    matches = serializers.SerializerMethodField()

    @extend_schema_field(serializers.ListField(child=serializers.IntegerField()))
    def get_matches(self, table: Any) -> list[int]:
        return list(self.context["matches"].get(table.number - 1, ()))


class TournamentRoundSerializer(_Serializer):
    number = serializers.IntegerField()
    tables = TournamentTableSerializer(many=True)
    byes = serializers.ListField(child=serializers.IntegerField(), help_text="Entry ids.")


class BracketFeedSerializer(_Serializer):
    node = serializers.IntegerField(help_text="An index in this list.")
    loser = serializers.BooleanField()


class BracketNodeSerializer(_Serializer):
    side = _choice_field(*Side)
    column = serializers.IntegerField()
    feeds = BracketFeedSerializer(many=True)
    entries = serializers.ListField(child=serializers.IntegerField())
    winner = serializers.IntegerField(allow_null=True)
    round = serializers.IntegerField(allow_null=True)
    table = serializers.IntegerField(allow_null=True)


class StuckMatchSerializer(_Serializer):
    round = serializers.IntegerField(source="fixture.round")
    table = serializers.IntegerField(source="fixture.table_number")
    match = serializers.IntegerField(source="fixture.match_id")
    why = serializers.CharField(source="reason")
    can_retry = serializers.BooleanField()
