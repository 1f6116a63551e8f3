"""A season's standings and results as downloadable CSV or JSON files."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from django.core.serializers.json import DjangoJSONEncoder
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from hotel_platform.bots.models import Version
from hotel_platform.core.csv_export import csv_response
from hotel_platform.ladders.models import Season, Standing
from hotel_platform.ladders.selectors.results import Exclusions, get_matches, iter_batches
from hotel_platform.ladders.serializers import StandingSerializer
from hotel_platform.matches.models import Match

_RESULT_COLUMNS: Final = (
    *("match", "finished_at", "final_run", "counts", "rank", "name", "owner", "bot", "version"),
    *("points", "games", "mean_place", "faults", "luck", "skill_score"),
)


def export_response(
    season: Season, leaderboard: Iterable[Standing], table: str, file_format: str
) -> StreamingHttpResponse:
    """`table` is "standings" or "results". The JSON is a list of objects with the CSV's columns as keys."""
    columns: Sequence[str]
    rows: Iterable[Iterable[object]]
    if table == "standings":
        standings = StandingSerializer(list(leaderboard), many=True).data
        columns, rows = StandingSerializer.Meta.fields, (row.values() for row in standings)
    else:
        columns, rows = _RESULT_COLUMNS, _iter_results(season)
    name = f"{season.ladder.slug}-season-{season.number}-{table}.{file_format}"
    if file_format == "csv":
        return csv_response(name, columns, rows)
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_iter_json(columns, rows), content_type="application/json", headers=headers)


def _iter_json(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "["
    for index, row in enumerate(rows):
        yield ",\n" if index else "\n"
        yield json.dumps(dict(zip(columns, row, strict=True)), cls=DjangoJSONEncoder)
    yield "\n]\n"


def _iter_results(season: Season) -> Iterator[Iterable[object]]:
    """Yield a row for each entrant of each finished match."""
    exclusions, versions = Exclusions(season), dict[int, Version]()
    for tables in iter_batches(get_matches(*season.contest_ids)):
        unknown = {score.version_id for table in tables for score in table} - versions.keys()
        versions |= Version.objects.for_display().in_bulk(unknown)
        matches = Match.objects.filter(pk__in=[table[0].match_id for table in tables])
        details = {pk: rest for pk, *rest in matches.values_list("pk", "job__finished_at", "contest")}
        for table in tables:
            finished_at, contest = details[match_id := table[0].match_id]
            match = match_id, finished_at, contest == season.final_contest_id, exclusions.allow(table)
            for score in table:
                bot = versions[score.version_id].bot
                player = bot.name, bot.author_name, bot.pk, score.version_id
                figures = score.points, score.games, score.mean_place, score.faults
                luck = score.luck
                skill = (None, None) if luck is None else (round(luck, 4), round(score.points - luck, 4))
                yield *match, score.rank, *player, *figures, *skill
