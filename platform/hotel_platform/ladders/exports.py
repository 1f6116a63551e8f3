"""A season's standings and results as whole files."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from django.core.serializers.json import DjangoJSONEncoder
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from hotel_platform.bots.models import Version
from hotel_platform.core.spreadsheets import csv_response
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.results import Exclusions, matches_of, pieces
from hotel_platform.ladders.serializers import StandingSerializer
from hotel_platform.matches.models import Match

_RESULT_COLUMNS: Final = (
    *("match", "finished_at", "final_run", "counts", "rank", "name", "owner", "bot", "version"),
    *("points", "games", "mean_place", "faults"),
)


def export(season: Season, table: str, form: str) -> StreamingHttpResponse:
    """`table` is standings or results, and `form` is csv or json: a list of objects with the same columns."""
    columns: Sequence[str] = StandingSerializer.Meta.fields if table == "standings" else _RESULT_COLUMNS
    rows = _standings(season) if table == "standings" else _results(season)
    name = f"{season.ladder.slug}-season-{season.number}-{table}.{form}"
    if form == "csv":
        return csv_response(name, columns, rows)
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_json(columns, rows), content_type="application/json", headers=headers)


def _json(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "["
    for index, row in enumerate(rows):
        yield (",\n" if index else "\n") + json.dumps(
            dict(zip(columns, row, strict=True)), cls=DjangoJSONEncoder
        )
    yield "\n]\n"


def _standings(season: Season) -> Iterator[Iterable[object]]:
    for row in StandingSerializer(season.standings.board(), many=True).data:
        yield row.values()


def _results(season: Season) -> Iterator[Iterable[object]]:
    """A row for each entrant of each finished match."""
    out, versions = Exclusions(season), dict[int, Version]()
    for tables in pieces(matches_of(*season.contest_ids)):
        unknown = {score.version_id for table in tables for score in table} - versions.keys()
        versions |= Version.objects.for_display().in_bulk(unknown)
        matches = Match.objects.filter(pk__in=[table[0].match_id for table in tables])
        facts = {
            pk: (at, contest) for pk, at, contest in matches.values_list("pk", "job__finished_at", "contest")
        }
        for table in tables:
            finished_at, contest = facts[table[0].match_id]
            match = table[0].match_id, finished_at, contest == season.final_contest_id, out.spare(table)
            for score in table:
                bot = versions[score.version_id].bot
                player = bot.name, bot.author_name, bot.pk, score.version_id
                yield *match, score.rank, *player, score.points, score.games, score.mean_place, score.faults
