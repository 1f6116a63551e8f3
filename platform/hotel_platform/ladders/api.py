from django.db.models import QuerySet
from rest_framework import generics, serializers

from hotel_platform.core.serializers import PageField
from hotel_platform.ladders.models import Ladder, Standing


class LadderSerializer(serializers.ModelSerializer[Ladder]):
    ruleset = serializers.CharField(source="ruleset.name")
    url = PageField()

    class Meta:
        model = Ladder
        fields = ["slug", "name", "ruleset", "seats", "deals", "url"]


class StandingSerializer(serializers.ModelSerializer[Standing]):
    name = serializers.CharField(source="version.bot.name")
    owner = serializers.CharField(source="version.bot.owner.username", allow_null=True)
    bot = serializers.IntegerField(source="version.bot_id")

    class Meta:
        model = Standing
        fields = [
            *("rank", "name", "owner", "bot", "version", "rating", "low", "high", "provisional"),
            *("tied_with_next", "matches", "games", "win_rate", "mean_place", "fault_rate"),
        ]


class Ladders(generics.ListAPIView[Ladder]):
    queryset = Ladder.objects.select_related("ruleset")
    serializer_class = LadderSerializer
    page_order = "id"


class LadderDetail(generics.RetrieveAPIView[Ladder]):
    queryset = Ladders.queryset
    serializer_class = LadderSerializer
    lookup_field = "slug"


class Standings(generics.ListAPIView[Standing]):
    """The active versions that have played, best first. `low` to `high` is a 95% interval."""

    queryset = Standing.objects.none()
    serializer_class = StandingSerializer
    page_order = "rank"

    def get_queryset(self) -> QuerySet[Standing]:
        return generics.get_object_or_404(Ladder, slug=self.kwargs["slug"]).latest_season().standings.board()
