"""What other apps' pages show of tournaments."""

from django import template
from django.db.models import QuerySet

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.tournaments.models import BEFORE_START, State, Tournament
from hotel_platform.tournaments.trouble import stuck_matches

register = template.Library()


@register.simple_tag
def newest_tournaments(user: Visitor, bot: Bot | None = None) -> QuerySet[Tournament]:
    shown = Tournament.objects.visible_to(user).exclude(state__in=[State.DRAFT, State.CANCELLED])
    return (shown.filter(entries__bot=bot) if bot else shown).for_lists().order_by("-pk")[:3]


@register.simple_tag
def tournaments_run_by(user: Visitor) -> QuerySet[Tournament]:
    return Tournament.objects.run_by(user).for_lists().order_by("-pk")[:8]


@register.simple_tag
def tournaments_in_trouble(user: Visitor) -> list[Tournament]:
    """Those that wait for this organiser."""
    run = Tournament.objects.run_by(user)
    unstarted = run.filter(state__in=BEFORE_START).exclude(problem="")
    return list(dict.fromkeys([*unstarted, *(stuck.fixture.tournament for stuck in stuck_matches(run))]))
