"""Lists of tournaments for the slots in other apps' pages."""

from datetime import timedelta
from typing import Final

from django import template
from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.tournaments.models import BEFORE_START, State, Tournament
from hotel_platform.tournaments.selectors.stuck import find_stuck_matches

register = template.Library()

_LONG_WAIT: Final = timedelta(minutes=15)


@register.simple_tag
def newest_tournaments(user: Visitor, bot: Bot | None = None) -> QuerySet[Tournament]:
    visible = Tournament.objects.visible_to(user).exclude(state__in=[State.DRAFT, State.CANCELLED])
    return (visible.filter(entries__bot=bot) if bot else visible).for_listing().order_by("-pk")[:3]


@register.simple_tag
def tournaments_run_by(user: Visitor) -> QuerySet[Tournament]:
    return Tournament.objects.run_by(user).for_listing().order_by("-pk")[:8]


@register.simple_tag
def blocked_tournaments(user: Visitor) -> list[Tournament]:
    """Tournaments that failed to start, have long waited for a build, or have a stuck match."""
    own = Tournament.objects.run_by(user)
    overdue = Q(starts_at__lte=timezone.now() - _LONG_WAIT, entries__building__isnull=False)
    unstarted = own.filter(~Q(problem="") | overdue, state__in=BEFORE_START)
    return list(dict.fromkeys([*unstarted, *(stuck.fixture.tournament for stuck in find_stuck_matches(own))]))
