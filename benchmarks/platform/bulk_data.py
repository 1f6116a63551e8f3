"""A ladder of any size, written straight into the database. Import it once Django is set up."""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import product
from random import Random

from django.db import connection, transaction
from django.db.models import Max, Model

from benchmarks.ladder.season import simulated_play
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.matches.models import Entrant, Game, Match


def add_authors(season: Season, total: int) -> None:
    """Until `total` versions are active, the house's included."""
    first, count = User.objects.count(), total - season.entries.count()
    users = User.objects.bulk_create(User(username=f"u{first + n}") for n in range(count))
    bots = Bot.objects.bulk_create(Bot(owner=user, name=f"bot of {user}") for user in users)
    for version in Version.objects.bulk_create(Version(bot=bot, number=1, is_ready=True) for bot in bots):
        version.bot.current = version
    Bot.objects.bulk_update(bots, ["current"])
    update_entries(season)


def add_turnover(season: Season, versions: int, matches: int) -> None:
    """Add matches while authors replace their bots, a tenth at a time, until there are this many versions."""
    bots, rng = list(Bot.objects.filter(house="").select_related("current")), Random(0)
    steps = max(1, (versions - Version.objects.count()) // (len(bots) // 10))
    for step in range(steps):
        if Version.objects.count() < versions:
            replaced = rng.sample(bots, len(bots) // 10)
            new = [Version(bot=bot, number=bot.current.number + 1, is_ready=True) for bot in replaced]
            for version in Version.objects.bulk_create(new):
                version.bot.current = version
            Bot.objects.bulk_update(replaced, ["current"])
            update_entries(season)
        add_matches(season, (matches + step) // steps)


@transaction.atomic
def add_matches(season: Season, count: int) -> None:
    """At random tables, which is the costly case: no two are alike, so the fit can merge none."""
    versions, rng = list(season.entries.order_by("version__bot").values_list("version", flat=True)), Random(0)
    first = 1 + Job.objects.aggregate(last=Max("pk", default=0))["last"]
    play = simulated_play([rng.gauss(1500, 200) for _ in versions], shared_luck=0.7, seed=first)
    ids, rng = range(first, first + count), Random(first)

    def entrants() -> Iterable[Sequence[object]]:
        for match in ids:
            result = play(rng.sample(range(len(versions)), 4))
            for position, player in enumerate(result.entrants):
                points = [float(deal[position]) for deal in result.deals]
                luck = [(each - 1) / math.pi for each in points]  # With as many digits as real luck.
                yield match, position, versions[player], sum(points), json.dumps(points), json.dumps(luck)

    _insert(Job(kind="match", state=JobState.DONE, finished_at=season.opened_at), ["id"], zip(ids))
    match = Match(contest=season.contest, ruleset=season.ladder.ruleset, seats=4, secret_seeds=["0" * 32] * 8)
    _insert(match, ["id", "job_id"], zip(ids, ids, strict=True))
    columns = ["match_id", "position", "version_id", "points", "deal_points", "deal_luck"]
    _insert(Entrant(rank=1, games=32, mean_place=2.5), columns, entrants())


@transaction.atomic
def add_games() -> None:
    """The 32 games of every match, each about as large as a real one."""
    matches = list(Match.objects.values_list("pk", flat=True))
    game = Game(turns=100, places=[1, 2, 3, 4], points=[1.0, 0.0, 0.0, 0.0], decisions=bytes(300))
    _insert(game, ["match_id", "deal", "sitting"], product(matches, range(8), range(4)))


def _insert(pattern: Model, columns: list[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows that differ from `pattern` in these columns. `bulk_create` would take minutes."""
    rest = {
        field.column: field.get_db_prep_save(field.pre_save(pattern, add=True), connection)
        for field in pattern._meta.concrete_fields
        if field.column not in [*columns, "id"]
    }
    names = [f'"{name}"' for name in [*columns, *rest]]
    sql = (
        f"INSERT INTO {pattern._meta.db_table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    )
    with connection.cursor() as cursor:
        cursor.executemany(sql, ((*row, *rest.values()) for row in rows))
