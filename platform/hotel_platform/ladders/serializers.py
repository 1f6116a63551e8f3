from functools import cached_property
from typing import Any

from rest_framework import serializers

from hotel_platform.bots.models import Version
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.ladders.models import (
    Bench,
    Extension,
    Ladder,
    Place,
    Revision,
    Ruling,
    Season,
    Standing,
    Suspicion,
)
from hotel_platform.ladders.selectors.leagues import get_board_leagues
from hotel_platform.ladders.selectors.record import ReceiptState
from hotel_platform.ladders.services.ladders import MAX_USERNAMES
from hotel_platform.ladders.services.seasons import DEFAULT_FINAL_MATCHES, SeasonStep


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID, **options)


class LadderLimitsSerializer(serializers.Serializer[Any]):
    """A limit is null or absent where the arena's own limit applies."""

    game_seconds = serializers.FloatField(required=False, allow_null=True)
    decision_seconds = serializers.FloatField(required=False, allow_null=True)
    startup_seconds = serializers.FloatField(required=False, allow_null=True)
    memory_mib = serializers.IntegerField(required=False, allow_null=True)
    wall_factor = serializers.IntegerField(required=False, allow_null=True)
    wall_slack_seconds = serializers.FloatField(required=False, allow_null=True)

    def to_internal_value(self, data: Any) -> Any:
        limits = super().to_internal_value(data)
        if unknown := [name[:40] for name in data if name not in self.fields]:
            raise serializers.ValidationError(f"{unknown[0]!r} is not one of {', '.join(self.fields)}.")
        return limits


class LadderSerializer(serializers.ModelSerializer[Ladder]):
    ruleset = serializers.CharField(source="ruleset.name")
    limits = LadderLimitsSerializer(source="match_limits")
    extra_house_bots = serializers.ListField(child=serializers.CharField())
    archived = serializers.BooleanField(source="is_archived")
    organisers = serializers.SlugRelatedField[Any]("username", many=True, read_only=True)
    url = PageUrlField()

    class Meta:
        model = Ladder
        fields = [
            *("slug", "name", "ruleset", "seats", "deals", "limits", "bots_per_owner", "by_invitation"),
            *("organisers", "run_by_all_organisers", "enters_authors", "archived", "url", "extra_house_bots"),
            *("description", "is_private"),
        ]


class OwnLadderSerializer(LadderSerializer):
    """A ladder as its organisers see it."""

    invited = serializers.SlugRelatedField[Any]("username", many=True, read_only=True)

    class Meta(LadderSerializer.Meta):
        fields = [*LadderSerializer.Meta.fields, "invited"]


class LadderChangesSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(required=False)
    description = serializers.CharField(
        required=False, allow_blank=True, max_length=20_000, help_text="In Markdown."
    )
    ruleset = serializers.CharField(required=False, help_text="The name of a built-in ruleset.")
    ruleset_file = serializers.FileField(required=False, help_text="A TOML file, in a multipart form.")
    seats = serializers.IntegerField(required=False)
    deals = serializers.IntegerField(required=False)
    limits = LadderLimitsSerializer(required=False)
    extra_house_bots = serializers.ListField(
        child=serializers.CharField(),
        max_length=100,
        required=False,
        help_text="House bots to enter, such as `search`, beyond those that play on every ladder.",
    )
    bots_per_owner = serializers.IntegerField(required=False)
    is_private = serializers.BooleanField(required=False, help_text="It turns `by_invitation` on.")
    by_invitation = serializers.BooleanField(required=False)
    invited = serializers.ListField(child=serializers.CharField(), max_length=MAX_USERNAMES, required=False)
    organisers = serializers.ListField(
        child=serializers.CharField(), max_length=MAX_USERNAMES, required=False
    )
    run_by_all_organisers = serializers.BooleanField(required=False)
    enters_authors = serializers.BooleanField(required=False, help_text="Only an operator can set this.")


class LadderUpdateSerializer(LadderChangesSerializer):
    archived = serializers.BooleanField(required=False)


class NewLadderSerializer(LadderChangesSerializer):
    slug = serializers.CharField()
    paused = serializers.BooleanField(default=False)


class ContenderSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    chances = serializers.ListField(child=serializers.FloatField(), help_text="Of deserving each top place.")


class SeasonPodiumSerializer(serializers.Serializer[Any]):
    """The podium as of the podium run's last finished round, or of the close."""

    matches = serializers.IntegerField(help_text="Played in the podium run by then.")
    versions = serializers.ListField(child=serializers.IntegerField(), help_text="Best first.")
    certainty = serializers.FloatField(help_text="The chance that they are truly the best, in this order.")
    contenders = ContenderSerializer(many=True)


class SeasonSerializer(serializers.ModelSerializer[Season]):
    podium = SeasonPodiumSerializer(allow_null=True)
    paused = serializers.BooleanField(source="is_paused")
    ruleset = serializers.CharField(source="game.ruleset.name")
    seats = serializers.IntegerField(source="game.seats")
    url = PageUrlField()

    class Meta:
        model = Season
        fields = [
            *("number", "phase", "paused", "final_matches", "scale_margin"),
            *("opened_at", "deadline", "final_starts_at", "closed_at", "ruleset", "seats", "url"),
            *("podium_share", "podium_budget", "podium_round", "podium"),
        ]


class SeasonStepSerializer(serializers.Serializer[Any]):
    step = serializers.ChoiceField(SeasonStep.choices)
    final_matches = serializers.IntegerField(
        required=False,
        help_text=f"Matches per version, for `close`: as scheduled, or {DEFAULT_FINAL_MATCHES}.",
    )
    podium_share = serializers.FloatField(
        required=False, help_text="For `close`: the podium run's matches, as a share of the final run's."
    )


class ScheduleSerializer(serializers.Serializer[Any]):
    """A time without an offset is in UTC. With null, an organiser takes that step by hand."""

    deadline = serializers.DateTimeField(required=False, allow_null=True)
    final_starts_at = serializers.DateTimeField(required=False, allow_null=True)
    final_matches = serializers.IntegerField(required=False, allow_null=True)
    podium_share = serializers.FloatField(required=False, allow_null=True)


class NewExtensionSerializer(serializers.Serializer[Any]):
    user = serializers.CharField(required=False, help_text="A user name. Give this or `team`.")
    team = serializers.CharField(required=False, help_text="A team's name.")
    deadline = serializers.DateTimeField()


class ExtensionSerializer(serializers.ModelSerializer[Extension]):
    user = serializers.CharField(source="user.username", allow_null=True)
    team = serializers.CharField(source="team.name", allow_null=True)
    late = serializers.BooleanField(source="is_late")
    ended = serializers.BooleanField(source="has_ended")

    class Meta:
        model = Extension
        ref_name = "LadderExtension"
        fields = ["id", "user", "team", "deadline", "late", "ended", "created_at"]


class ReceiptSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text=", ".join(ReceiptState.values))
    bot = serializers.IntegerField(source="entry.bot_id")
    name = serializers.CharField(source="entry.bot.name")
    team = serializers.CharField(source="entry.bot.team", allow_null=True)
    people = serializers.ListField(child=serializers.CharField())
    version = serializers.IntegerField(source="entry.version_id", allow_null=True)
    number = serializers.IntegerField(source="entry.version.number", allow_null=True)
    digest = serializers.CharField(source="entry.version.package_id", allow_null=True)
    uploaded_at = serializers.DateTimeField(source="entry.uploaded_at", allow_null=True)
    kept = serializers.BooleanField(source="entry.is_kept")
    deadline = serializers.DateTimeField(allow_null=True)
    building = serializers.ListField(source="building_ids", child=serializers.IntegerField())
    problem = serializers.CharField(allow_blank=True)

    class Meta:
        ref_name = "LadderEntry"


class ReceiptListSerializer(serializers.Serializer[Any]):
    next = serializers.URLField(allow_null=True, help_text="Always null, since this list has one page.")
    results = ReceiptSerializer(many=True)

    class Meta:
        ref_name = "LadderEntryList"


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    by = serializers.CharField(source="by.username", allow_null=True)
    url = PageUrlField()

    class Meta:
        model = Revision
        fields = ["number", "reason", "by", "created_at", "url"]


class StandingSerializer(serializers.ModelSerializer[Standing]):
    name = serializers.CharField(source="version.bot.name")
    owner = serializers.CharField(source="version.bot.author_name", allow_null=True)
    team = serializers.IntegerField(source="version.bot.team_id", allow_null=True)
    bot = serializers.IntegerField(source="version.bot_id")
    league = serializers.SerializerMethodField(
        help_text="Its author's. Null for a house bot, or without bosses."
    )

    class Meta:
        model = Standing
        fields = [
            *("rank", "name", "owner", "team", "bot", "version", "rating", "low", "high", "provisional"),
            *("tied_with_next", "matches", "games", "win_rate", "mean_place", "fault_rate", "discounted"),
            *("skill_score", "league"),
        ]

    @cached_property
    def _leagues(self) -> dict[int, int]:
        """Read once for the whole list."""
        return get_board_leagues(list(self.root.instance or ()))

    def get_league(self, standing: Standing) -> int | None:
        return self._leagues.get(standing.version_id)


class LadderPlaceSerializer(serializers.ModelSerializer[Place]):
    active = serializers.BooleanField(source="is_active")

    class Meta:
        model = Place
        fields = ["id", "bot", "active", "absence", "version"]


class LadderChoiceSerializer(serializers.Serializer[Any]):
    version = id_field(default=None, allow_null=True, help_text="Null to follow the bot's newest upload.")


class RulingSerializer(serializers.ModelSerializer[Ruling]):
    season = serializers.IntegerField(source="season.number")
    by = serializers.CharField(source="by.username")

    class Meta:
        model = Ruling
        ref_name = "LadderRuling"
        fields = ["id", "season", "match", "version", "reason", "by", "created_at", "lifted_at"]


class NewLadderRulingSerializer(serializers.Serializer[Any]):
    match = id_field(required=False, allow_null=True, help_text="The match to void.")
    version = id_field(required=False, allow_null=True, help_text="The version to disqualify.")
    season = id_field(
        required=False, allow_null=True, help_text="The season's number. The default is the latest."
    )
    reason = serializers.CharField()


class BenchSerializer(serializers.ModelSerializer[Bench]):
    class Meta:
        model = Bench
        fields = ["id", "version", "reason"]


class RatingPointSerializer(serializers.Serializer[Any]):
    matches = serializers.IntegerField(help_text="How many matches the season had at that time.")
    at = serializers.DateTimeField()
    version = serializers.IntegerField()
    rating = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class RatingHistorySerializer(serializers.Serializer[Any]):
    points = RatingPointSerializer(many=True)


class NamedVersionSerializer(serializers.ModelSerializer[Version]):
    name = serializers.CharField(source="bot.name")
    owner = serializers.CharField(source="bot.author_name", allow_null=True)

    class Meta:
        model = Version
        fields = ["id", "bot", "name", "number", "owner"]


class HeadToHeadRecordSerializer(serializers.Serializer[Any]):
    opponent = NamedVersionSerializer()
    matches = serializers.IntegerField()
    won = serializers.IntegerField()
    drawn = serializers.IntegerField()
    lost = serializers.IntegerField()
    games = serializers.IntegerField()
    points = serializers.FloatField()
    opponent_points = serializers.FloatField()


class HeadToHeadSerializer(serializers.Serializer[Any]):
    records = HeadToHeadRecordSerializer(many=True)


class SuspicionSerializer(serializers.ModelSerializer[Suspicion]):
    feeder = NamedVersionSerializer()
    partner = NamedVersionSerializer()

    class Meta:
        model = Suspicion
        fields = ["feeder", "partner", "evidence", "matches", "observed", "expected", "p_value"]
