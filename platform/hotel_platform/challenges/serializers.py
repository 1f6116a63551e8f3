from typing import Any

from rest_framework import serializers

from hotel_engine.ruleset import MAX_SEATS
from hotel_platform.challenges.models import Challenge, Comparison
from hotel_platform.challenges.services import DEFAULT_MARGIN
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.ladders.models import MAIN_SLUG
from hotel_platform.ladders.serializers import id_field


class ChallengeSerializer(serializers.ModelSerializer[Challenge]):
    url = PageUrlField()

    class Meta:
        model = Challenge
        fields = ["id", "match", "created_at", "url"]


class NewChallengeSerializer(serializers.Serializer[Any]):
    version = id_field(help_text="One of your versions.")
    opponents = serializers.ListField(child=id_field(), max_length=MAX_SEATS - 1, help_text="Version ids.")
    ladder = serializers.CharField(default=MAIN_SLUG, help_text="Its ruleset, deals and limits are used.")


class ComparisonSerializer(serializers.ModelSerializer[Comparison]):
    ruleset = serializers.CharField(source="ruleset.name")
    url = PageUrlField()

    class Meta:
        model = Comparison
        fields = [
            *("id", "new", "old", "ruleset", "margin", "max_deals"),
            *("outcome", "deals", "difference", "low", "high", "uses_luck"),
            *("new_wins", "old_wins", "new_faults", "old_faults", "created_at", "url"),
        ]


class NewComparisonSerializer(serializers.Serializer[Any]):
    new = id_field(help_text="One of your versions.")
    old = id_field(help_text="One of your versions, a house bot, or a version that is active on a ladder.")
    ladder = serializers.CharField(default=MAIN_SLUG, help_text="Its ruleset and limits are used.")
    margin = serializers.FloatField(default=DEFAULT_MARGIN, help_text="The smallest gain to detect.")
