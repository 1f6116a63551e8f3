"""Tags that show standings, places and rulings, in this app's pages and in other apps' slots."""

from collections.abc import Iterable

from django import template
from django.db.models import F, Q

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.models import Bench, Entry, Extension, Ladder, Ruling, Season, Standing
from hotel_platform.ladders.selectors.history import build_chart
from hotel_platform.ladders.selectors.leagues import get_board_leagues
from hotel_platform.ladders.selectors.participation import Participation, get_participations
from hotel_platform.ladders.selectors.record import Receipt, get_receipts
from hotel_platform.ladders.selectors.results import has_skill_scores
from hotel_platform.matches.models import Match

register = template.Library()


@register.filter
def chance(share: float) -> str:
    """An estimated chance, which is never shown as certain."""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


@register.filter
def can_be_disqualified_in(version: Version, season: Season) -> bool:
    """For a running season. After the close, the Manage page offers it."""
    is_ruled = Ruling.objects.affecting(season).filter(version=version).exists()
    return not season.is_closed and not is_ruled and version.bot.places.filter(ladder=season.ladder).exists()


@register.inclusion_tag("ladders/leaderboard.html", takes_context=True)
def leaderboard(context: template.Context, standings: Iterable[Standing]) -> dict[str, object]:
    standings = list(standings)
    lowest = min((standing.low for standing in standings), default=0)
    span = max((standing.high for standing in standings), default=0) - lowest or 1

    def to_percent(rating: float) -> float:
        """Position a rating within the width of the interval column."""
        return round(4 + 92 * (rating - lowest) / span, 1)

    leagues = get_board_leagues(standings)
    rows = [
        (each, leagues.get(each.version_id), *map(to_percent, (each.low, each.rating, each.high)))
        for each in standings
    ]
    own = Bot.objects.owned_by(context["user"]) if "user" in context else Bot.objects.none()
    own_bots = set(own.values_list("pk", flat=True))
    return {"rows": rows, "own_bots": own_bots, "has_skill_scores": has_skill_scores(standings)}


@register.filter
def is_visible_to(ladder: Ladder, user: Visitor) -> bool:
    return ladder.is_visible_to(user)


@register.inclusion_tag("ladders/rating_summary.html")
def rating_summary(subject: Bot | Version, user: Visitor) -> dict[str, object]:
    """Show a version's standings, or a bot's current ones with a chart of its history on the first."""
    if isinstance(subject, Bot):
        bot, rows = subject, Standing.objects.filter(version__bot=subject, rank__isnull=False)
    else:
        bot, rows = subject.bot, Standing.objects.filter(version=subject)
    rows = rows.filter(season__ladder__in=Ladder.objects.visible_to(user))
    running_first = rows.order_by(F("season__closed_at").desc(nulls_first=True), "season__ladder")
    standings = list(running_first.select_related("season__ladder", "version")[:10])
    chart = build_chart(standings[0].season, [bot]) if standings and subject is bot else None
    return {"standings": standings, "chart": chart}


@register.simple_tag
def participations_for(subject: Bot | Version, user: User) -> list[Participation]:
    if isinstance(subject, Version):
        return get_participations(subject, user)
    return get_participations(subject.current, user, prefer_pinned=True) if subject.current else []


@register.simple_tag
def active_entries(user: Visitor) -> Iterable[Entry]:
    own = Entry.objects.filter(
        version__bot__in=Bot.objects.owned_by(user), season__in=Season.objects.running()
    )
    own = own.filter(season__ladder__in=Ladder.objects.visible_to(user))
    shown = own.select_related("season__ladder", "version__bot__owner", "version__bot__team")
    return shown.order_by("season__ladder", "pk")


@register.simple_tag
def deadline_receipts(user: User) -> list[Receipt]:
    """Return the user's entries in each season that has a deadline and is not over for them."""
    extended = Extension.objects.filter(people=user, has_ended=False).values("season")
    seasons = Season.objects.running().exclude(deadline=None) | Season.objects.filter(pk__in=extended)
    seasons = seasons.filter(ladder__in=Ladder.objects.visible_to(user))
    return [receipt for season in seasons.order_by("deadline") for receipt in get_receipts(season, user)]


@register.simple_tag
def current_benches(user: Visitor) -> Iterable[Bench]:
    """Return the user's benched versions that no newer version has replaced."""
    newest = Bot.objects.owned_by(user).values("current")
    benches = Bench.objects.filter(version__in=newest, ladder__in=Ladder.objects.visible_to(user))
    return benches.filter(released_at=None).select_related("ladder", "version__bot")


@register.simple_tag
def ladders_that_enter_authors(user: Visitor) -> Iterable[Ladder]:
    return (
        Ladder.objects.visible_to(user)
        .filter(enters_authors=True, is_archived=False)
        .prefetch_related("organisers")
        .order_by("pk")
    )


@register.simple_tag
def ladders_run_by(user: Visitor) -> Iterable[Ladder]:
    return Ladder.objects.run_by(user).order_by("pk")


@register.inclusion_tag("ladders/match_rulings.html", takes_context=True)
def match_rulings(context: template.Context, match: Match) -> dict[str, object]:
    """Show why a ladder match does not count. If it does count, show its organisers a form to void it."""
    if match.contest is None or match.contest.kind != "ladder" or not match.is_done:
        return {}
    seasons = Season.objects.select_related("ladder")
    season = seasons.filter(Q(contest=match.contest) | Q(final_contest=match.contest)).first()
    if season is None:  # A late entry's match, or one from before the rules changed.
        return {}
    about = Q(match=match) | Q(version__in=match.entrants.values("version"))
    return {
        "match": match,
        "ladder": season.ladder,
        "rulings": Ruling.objects.in_force(season).filter(about).for_display(),
        "may_void": not season.is_closed and season.ladder.is_run_by(context["user"]),
    }
