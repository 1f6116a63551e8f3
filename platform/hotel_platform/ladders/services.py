"""Making ladders, and keeping their entries up to date."""

from django.conf import settings
from django.db import transaction

from hotel_engine import Ruleset, load_ruleset
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services import cancel
from hotel_platform.ladders.models import MAIN, Entry, Ladder, Season
from hotel_platform.matches.models import Contest
from hotel_platform.matches.services import mark_changed, store_ruleset


@transaction.atomic
def create_ladder(slug: str, name: str, ruleset: Ruleset, *, seats: int, deals: int) -> Ladder:
    ladder = Ladder.objects.create(
        slug=slug, name=name, ruleset=store_ruleset(ruleset), seats=seats, deals=deals
    )
    contest = Contest.objects.create(kind="ladder", slug=slug, title=name)
    Season.objects.create(ladder=ladder, number=1, contest=contest)
    return ladder


@transaction.atomic
def ensure_main_ladder() -> Ladder:
    existing = Ladder.objects.filter(slug=MAIN).first()
    return existing or create_ladder(MAIN, "Main ladder", load_ruleset(), seats=4, deals=settings.HOTEL_DEALS)


def lock_season(season: Season) -> Season:
    """The season afresh, with other schedulers held off until the transaction ends."""
    return Season.objects.select_for_update(no_key=True).get(pk=season.pk)


def update_entries(season: Season) -> None:
    """Enter each bot's playing version. Any other leaves, and its queued matches are called off."""
    wanted = Version.objects.playing().filter(bot__on_ladder=True)
    joining, leaving = wanted.exclude(entries__season=season), season.entries.exclude(version__in=wanted)
    if not joining.exists() and not leaving.exists():
        return
    with transaction.atomic():
        lock_season(season)
        queued = Job.objects.queued().filter(match__contest=season.contest_id)
        obsolete = list(
            queued.filter(match__entrants__version__in=leaving.values("version")).values_list("pk")
        )
        cancel(Job.objects.queued().filter(pk__in=[pk for (pk,) in obsolete]))
        leaving.delete()
        Entry.objects.bulk_create(Entry(season=season, version=version) for version in joining)
        mark_changed(season.contest_id)
