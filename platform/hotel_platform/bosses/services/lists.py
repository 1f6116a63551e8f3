"""Choosing a ladder's bosses."""

from collections.abc import Sequence
from typing import Final

from django.db import transaction

from hotel_platform.accounts.models import User
from hotel_platform.bosses.models import Boss
from hotel_platform.bosses.selectors import get_boss_name, get_bosses, get_possible_bosses
from hotel_platform.core import audit
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.permissions import require_not_archived, require_organiser
from hotel_platform.ladders.selectors.ladders import lock_ladder

MAX_BOSSES: Final = 8


@transaction.atomic
def set_bosses(ladder: Ladder, names: Sequence[str], *, by: User) -> None:
    """Replace the list, weakest first. Each name is `house:NAME` or a version's id.

    A closed season keeps its bosses, so a change after the close applies from the next season.
    """
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    require_not_archived(season.ladder)
    if len(names) > MAX_BOSSES:
        raise RefusedError(f"A ladder can have at most {MAX_BOSSES} bosses.")
    possible = {
        name: each for each in get_possible_bosses(ladder, by) for name in (get_boss_name(each), str(each.pk))
    }
    if unknown := [name for name in names if name not in possible]:
        raise RefusedError(
            f"{unknown[0][:50]!r} cannot be a boss. Give a house bot, such as house:builder, "
            "or the id of a version of yours that is ready to play."
        )
    bosses = [possible[name] for name in names]
    if repeated := [boss for boss in bosses if bosses.count(boss) > 1]:
        raise RefusedError(f"{repeated[0].full_name} is listed twice. A boss can guard only one league.")
    old = get_bosses(ladder)
    chosen, _ = ladder.boss_lists.get_or_create(first_season=season.number + season.is_closed)
    chosen.bosses.all().delete()
    Boss.objects.bulk_create(
        Boss(boss_list=chosen, position=position, version=boss) for position, boss in enumerate(bosses)
    )
    before, after = (", ".join(map(str, each)) or "none" for each in (old, bosses))
    audit.record(by, "ladder.bosses", f"Changed the bosses from {before} to {after}.", event=ladder)
