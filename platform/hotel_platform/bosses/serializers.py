from typing import Any

from rest_framework import serializers

from hotel_platform.bosses.leagues import Progress
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.services.lists import MAX_BOSSES
from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import ComparisonOutcome
from hotel_platform.core.serializers import PageUrlField


class BossSerializer(serializers.Serializer[Version]):
    version = serializers.IntegerField(source="pk")
    name = serializers.CharField(source="full_name")


class BossListSerializer(serializers.Serializer[Any]):
    bosses = BossSerializer(many=True, help_text="Weakest first.")
    margin = serializers.FloatField(help_text="Of the sequential test.")
    max_deals = serializers.IntegerField(help_text="In one duel.")


class NewBossListSerializer(serializers.Serializer[Any]):
    bosses = serializers.ListField(
        child=serializers.CharField(max_length=50),
        max_length=MAX_BOSSES,
        help_text="Weakest first. Each is `house:NAME`, or the id of a version of yours.",
    )


class DuelSerializer(serializers.ModelSerializer[Duel]):
    boss = BossSerializer()
    outcome = serializers.ChoiceField(ComparisonOutcome.choices, source="comparison.outcome")
    deals = serializers.IntegerField(source="comparison.deals")
    max_deals = serializers.IntegerField(source="comparison.max_deals")
    difference = serializers.FloatField(source="comparison.difference")
    low = serializers.FloatField(source="comparison.low")
    high = serializers.FloatField(source="comparison.high")
    wins = serializers.FloatField(source="comparison.new_wins", allow_null=True)
    faults = serializers.IntegerField(source="comparison.new_faults", allow_null=True)
    url = PageUrlField()

    class Meta:
        model = Duel
        fields = [
            *("id", "version", "boss", "outcome", "deals", "max_deals"),
            *("difference", "low", "high", "wins", "faults", "url"),
        ]


class LeagueProgressSerializer(serializers.Serializer[Progress]):
    version = serializers.IntegerField(source="version.pk")
    league = serializers.IntegerField()
    top_league = serializers.IntegerField()
    next_boss = BossSerializer(allow_null=True)
    duel = DuelSerializer(allow_null=True)
    message = serializers.CharField()


class LeagueProgressListSerializer(serializers.Serializer[Any]):
    results = LeagueProgressSerializer(many=True)
