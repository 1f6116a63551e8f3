"""Rating an entry whose extension was granted after the final run began, against the sealed field."""

from itertools import chain
from random import Random

from django.db import transaction

from hotel_platform.bots.deadlines import get_end_of_upload_wait
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core import audit
from hotel_platform.jobs.models import Category
from hotel_platform.ladders.models import Ruling, SealedEntry, Standing
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.selectors.results import (
    get_matches,
    has_pending_results,
    iter_batches,
    to_match_result,
)
from hotel_platform.ladders.services.matchmaking import fill_table
from hotel_platform.ladders.services.revisions import revise_standings
from hotel_platform.ladders.tally import Totals
from hotel_platform.matches.services import create_match
from hotel_scoring.ratings import Rating, rate_against_field

# Enough to keep a few workers busy, and few enough not to hold up the ladders.
_MAX_UNFINISHED_MATCHES = 8


@transaction.atomic
def advance_late_entry(entry: SealedEntry, rng: Random) -> None:
    """Queue the entry's next matches. Once it has played as many as the final run's, revise the standings."""
    season = entry.season
    assert entry.extension is not None
    if get_end_of_upload_wait(entry.deadline):
        return
    lock_ladder(season.ladder_id)
    holder = {"extension__user": entry.extension.user, "extension__team": entry.extension.team}
    # Oldest first, so that the latest of a holder's extensions is the one that counts.
    if season.sealed_entries.awaiting_rating().filter(**holder).order_by("pk").first() != entry:
        return
    entry.refresh_from_db()
    version, rows = entry.version, season.revisions.latest("number").rows
    rulings = Ruling.objects.affecting(season)
    if version is None or version.benched_at or rulings.filter(version=version):
        entry.delete()
    elif season.sealed_entries.counting().filter(version=version) and _has_row(rows, version):
        entry.delete()  # Its author uploaded nothing new that works.
    elif _has_row(rows, version):
        _count(entry, None)
    elif _play(entry, version, rng):
        _count(entry, _rate(entry, version))


def _has_row(rows: list[dict[str, object]], version: Version) -> bool:
    return any(row["version_id"] == version.pk for row in rows)


def _play(entry: SealedEntry, version: Version, rng: Random) -> bool:
    """Return whether it has played enough. An abandoned or cancelled match is replaced."""
    season, game = entry.season, entry.season.game
    if entry.contest is None:
        title = f"{season}: late entry"
        entry.contest = season.ladder.create_contest(title)
        entry.save(update_fields=["contest"])
    matches = entry.contest.matches
    # In this order, a match that finishes meanwhile is counted twice, and so is never replaced by mistake.
    unfinished = matches.unfinished().count()
    missing = (season.final_matches or 0) - matches.done().count()
    for _ in range(min(missing, _MAX_UNFINISHED_MATCHES) - unfinished):
        if table := _draw_table(entry, version, rng):
            create_match(
                table,
                ruleset=game.ruleset,
                deals=game.deals,
                contest=entry.contest,
                limits=game.limits,
                category=Category.FINAL,
            )
    return missing <= 0 and not has_pending_results(entry.contest)


def _draw_table(entry: SealedEntry, version: Version, rng: Random) -> list[Version] | None:
    """Draw opponents as the final run did. Erased, outdated and disqualified versions cannot play."""
    season = entry.season
    field = {row["version_id"] for row in season.revisions.get(number=1).rows}
    field &= set(season.standings.leaderboard().values_list("version", flat=True))
    playable = Version.objects.filter(pk__in=field, benched_at=None).select_related("bot").order_by("pk")
    opponents = {
        each.pk: each for each in playable if (each.is_current if each.bot.house else each.program_id)
    }
    people = season.sealed_entries.on_time().people_by_version()
    people[version.pk] = set(entry.people.values_list("pk", flat=True))
    table = fill_table([version.pk, *rng.sample(list(opponents), len(opponents))], people, season.game.seats)
    return None if table is None else [version, *(opponents[each] for each in table[1:])]


def _rate(entry: SealedEntry, version: Version) -> Standing:
    assert entry.contest_id is not None
    tables = list(chain.from_iterable(iter_batches(get_matches(entry.contest_id).scored())))
    field = {
        row["version_id"]: Rating(row["rating"], row["low"], row["high"], row["provisional"], row["matches"])
        for row in entry.season.revisions.get(number=1).rows
    }
    totals = Totals()
    for score in chain.from_iterable(tables):
        if score.version_id == version.pk:
            totals.add(score)
    rating = rate_against_field(map(to_match_result, tables), version.pk, field)
    return totals.to_standing(entry.season, version.pk, rating)


def _count(entry: SealedEntry, standing: Standing | None) -> None:
    """Let the entry count from the next revision on, in place of its holder's earlier ones."""
    season, extension = entry.season, entry.extension
    assert extension is not None
    last = season.revisions.latest("number").number
    earlier = season.sealed_entries.counting().filter(bot__in=Bot.objects.filter(extension.bots))
    if season.ladder.bots_per_owner > 1:
        earlier = earlier.filter(bot=entry.bot_id)
    earlier.update(last_revision=last)
    entry.first_revision = last + 1
    entry.save(update_fields=["first_revision"])
    reason = f"{entry.version} was entered under an extension, and rated against the final run's field."
    revise_standings(season, reason, added=[standing] if standing else [])
    audit.record(
        None, "season.revise", f"Season {season.number}, revision {last + 1}: {reason}", event=season.ladder
    )
