from typing import Any

from rest_framework import serializers

from hotel_engine import FaultKind
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.jobs.models import JobState
from hotel_platform.jobs.serializers import QueuePlaceField
from hotel_platform.matches.models import Contest, Entrant, Game, Match


class PlayerSerializer(serializers.ModelSerializer[Entrant]):
    bot = serializers.IntegerField(source="version.bot_id")
    name = serializers.CharField(source="version.bot.name")
    number = serializers.IntegerField(source="version.number", help_text="Among the bot's versions.")
    owner = serializers.CharField(source="version.bot.author_name", allow_null=True)
    full_name = serializers.CharField(source="version.full_name", help_text="As pages show it.")

    class Meta:
        model = Entrant
        fields = ["version", "bot", "name", "number", "owner", "full_name"]


class EntrantSerializer(PlayerSerializer):
    deal_points = serializers.ListField(child=serializers.FloatField())
    luck = serializers.FloatField(allow_null=True, help_text="Null unless the match's luck is measured.")
    skill_score = serializers.FloatField(allow_null=True, help_text="`points` less `luck`.")
    deal_luck = serializers.ListField(child=serializers.FloatField())

    class Meta(PlayerSerializer.Meta):
        fields = [
            *PlayerSerializer.Meta.fields,
            "rank",
            "points",
            "games",
            "mean_place",
            "faults",
            "deal_points",
            "luck",
            "skill_score",
            "deal_luck",
        ]


class ContestSerializer(serializers.ModelSerializer[Contest]):
    class Meta:
        model = Contest
        fields = ["kind", "slug"]


class MatchSerializer(serializers.ModelSerializer[Match]):
    status = serializers.ChoiceField(JobState.choices, source="job.state")
    queue = QueuePlaceField()
    is_void = serializers.BooleanField(help_text="Whether a ruling has stopped its result from counting.")
    contest = ContestSerializer(allow_null=True)
    ruleset = serializers.CharField(source="ruleset.name")
    entrants = EntrantSerializer(many=True, help_text="In their order round the table.")
    seeds = serializers.ListField(child=serializers.CharField(), source="public_seeds", allow_null=True)
    finished_at = serializers.DateTimeField(source="job.finished_at", allow_null=True)
    url = PageUrlField()

    class Meta:
        model = Match
        fields = [
            *("id", "status", "queue", "is_void", "contest", "ruleset", "deals", "games_done", "entrants"),
            *("luck_model", "is_awaiting_luck", "commitment", "seeds", "created_at", "finished_at", "url"),
        ]


class FaultSerializer(serializers.Serializer[Any]):
    seat = serializers.IntegerField()
    step = serializers.IntegerField()
    kind = serializers.ChoiceField([kind.value for kind in FaultKind])


class GameSerializer(serializers.ModelSerializer[Game]):
    players = PlayerSerializer(
        source="seated", many=True, help_text="By seat, as are the other lists of numbers."
    )
    places = serializers.ListField(child=serializers.IntegerField())
    points = serializers.ListField(child=serializers.FloatField())
    luck = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    skill_scores = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    faults = FaultSerializer(many=True)
    is_void = serializers.BooleanField(source="match.is_void", help_text="Whether its match is void.")
    url = PageUrlField()

    class Meta:
        model = Game
        fields = [
            *("id", "match", "deal", "sitting", "players", "places", "points"),
            *("luck", "skill_scores", "faults", "turns", "is_void", "url"),
        ]


class DecisionLogSerializer(serializers.Serializer[Any]):
    step = serializers.IntegerField()
    cpu_ms = serializers.FloatField()
    wall_ms = serializers.FloatField()
    note = serializers.CharField(allow_blank=True)
    output = serializers.CharField(allow_blank=True)

    class Meta:
        ref_name = "Thought"  # Generated clients know the schema by this name.


class SeatLogSerializer(serializers.Serializer[Any]):
    seat = serializers.IntegerField()
    thoughts = DecisionLogSerializer(many=True)
    tail = serializers.CharField(allow_blank=True, help_text="Printed after the last decision.")
    fault_detail = serializers.CharField(allow_blank=True)


class GameLogsSerializer(serializers.Serializer[Any]):
    seats = SeatLogSerializer(many=True)
