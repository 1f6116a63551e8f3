"""Many games in one download, as JSON Lines. `hotel export` reads it."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, Final

import msgspec
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from hotel_engine import replay_to_dict
from hotel_platform.core.downloads import DownloadView, are_downloads_waiting
from hotel_platform.core.ids import MAX_ID
from hotel_platform.matches.models import Contest, Game, GameQuerySet, Match
from hotel_platform.matches.selectors import load_replay
from hotel_platform.matches.serializers import GameSerializer

CONTENT_TYPE: Final = "application/jsonl"
MIN_SECONDS = 10.0
"""How long an export runs before it makes way for a download that waits."""
_IDS_PER_QUERY: Final = 5000
_GAMES_PER_QUERY: Final = 100

_id_field = partial(serializers.IntegerField, min_value=1, max_value=MAX_ID, required=False)


class GameExportQuery(serializers.Serializer[Any]):
    bot = _id_field()
    ladder = serializers.CharField(required=False)
    newest = _id_field(help_text="The highest game id to include.")
    oldest = _id_field(help_text="The lowest game id to include.")
    limit = _id_field()
    ids_only = serializers.BooleanField(required=False, help_text="Each line is only a game's id.")


class GameExport(DownloadView):
    @extend_schema(parameters=[GameExportQuery], responses={(200, CONTENT_TYPE): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """A replay on each line, newest first, with the game's row as its key `game`.

        On a busy arena a long export ends early, with the line `{"newest": ID}`. Ask again from there.
        """
        query = GameExportQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        options = query.validated_data
        games = Game.objects.visible_to(request.user).exclude(decisions=b"")
        if "bot" in options:
            games = games.filter(match__in=Match.objects.of_bot(options["bot"]))
        if "ladder" in options:
            games = games.filter(
                match__contest__in=Contest.objects.filter(kind="ladder", slug=options["ladder"])
            )
        ids = _iter_ids(games.filter(pk__gte=options.get("oldest", 1)), options.get("newest", MAX_ID))
        ids = islice(ids, options.get("limit"))
        if options.get("ids_only"):
            lines = ("".join(f"{pk}\n" for pk in batch).encode() for batch in _batch(ids, _IDS_PER_QUERY))
            return StreamingHttpResponse(lines, CONTENT_TYPE)
        are_others_waiting = partial(are_downloads_waiting, request)
        return StreamingHttpResponse(_iter_lines(games, ids, are_others_waiting), CONTENT_TYPE)


def _iter_ids(games: GameQuerySet, newest: int) -> Iterator[int]:
    """In short queries, because on SQLite an open cursor blocks every writer."""
    ids = games.order_by("-pk").values_list("pk", flat=True)
    while batch := list(ids.filter(pk__lte=newest)[:_IDS_PER_QUERY]):
        yield from batch
        newest = batch[-1] - 1


def _batch(ids: Iterator[int], size: int) -> Iterator[list[int]]:
    return iter(lambda: list(islice(ids, size)), [])


def _iter_lines(
    games: GameQuerySet, ids: Iterator[int], are_others_waiting: Callable[[], bool]
) -> Iterator[bytes]:
    may_end_at = time.monotonic() + MIN_SECONDS
    serializer = GameSerializer()
    for number, batch in enumerate(_batch(ids, _GAMES_PER_QUERY)):
        if number and time.monotonic() >= may_end_at and are_others_waiting():
            yield msgspec.json.encode({"newest": batch[0]}) + b"\n"
            return
        for game in games.filter(pk__in=batch).with_match().order_by("-pk"):
            line = {"game": serializer.to_representation(game), **replay_to_dict(load_replay(game))}
            yield msgspec.json.encode(line) + b"\n"
