"""Ladders, their seasons, and the bots and versions that play in them."""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, Version
from hotel_platform.matches.models import Contest, StoredRuleset
from hotel_scoring.podium import DEFAULT_SHARE

MAIN_SLUG = "main"


class LadderQuerySet(models.QuerySet["Ladder"]):
    def run_by(self, user: Visitor) -> Self:
        """Return the ladders that the user manages. The arena's operators manage all of them."""
        if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
            return self.none()
        if user.is_superuser:
            return self.all()
        return self.filter(models.Q(run_by_all_organisers=True) | models.Q(pk__in=user.ladders.values("pk")))

    def inviting(self, user_ids: Collection[int]) -> Self:
        """Return the ladders to which any of these users is invited, by name or with a class."""
        named = Ladder.invited.through.objects.all()
        lists = [rows.filter(user__in=user_ids) for rows in (named, *hooks.ladder_invitations.call())]
        return self.filter(reduce(or_, (models.Q(pk__in=rows.values("ladder")) for rows in lists)))

    def get_invitees(self) -> models.QuerySet[User]:
        """Return the users who are invited to any of these ladders, by name or with a class."""
        named = Ladder.invited.through.objects.all()
        lists = [
            rows.filter(ladder__in=self.values("pk")) for rows in (named, *hooks.ladder_invitations.call())
        ]
        return User.objects.filter(reduce(or_, (models.Q(pk__in=rows.values("user")) for rows in lists)))

    def visible_to(self, user: Visitor) -> Self:
        """A private ladder is for those who run it, are invited, or have or had a bot on it."""
        return self.filter(models.Q(is_private=False) | models.Q(pk__in=find_private_ladders(user)))


def find_private_ladders(user: Visitor) -> set[int]:
    """Return the ids of those that the user may see.

    It runs small queries, and only as many as it needs. As one subquery they would take tens of milliseconds
    to build, on every page that lists matches.
    """
    if not isinstance(user, User):
        return set()
    private = set(Ladder.objects.filter(is_private=True).values_list("pk", flat=True))
    hidden, grants = set(private), _iter_grants(user)
    while hidden and (ids := next(grants, None)) is not None:
        hidden.difference_update(ids)
    return private - hidden


def _iter_grants(user: User) -> Iterator[Iterable[int]]:
    ladders, seasons = Ladder.objects.filter(is_private=True), Season.objects.filter(ladder__is_private=True)
    yield ladders.run_by(user).values_list("pk", flat=True)
    yield ladders.inviting([user.pk]).values_list("pk", flat=True)
    for grant in hooks.visible_ladders.call(user):
        yield ladders.filter(grant).values_list("pk", flat=True)
    if bots := list(Bot.objects.owned_by(user).values_list("pk", flat=True)):
        yield Place.objects.claimed().filter(bot__in=bots).values_list("ladder", flat=True)
        yield seasons.filter(standings__version__bot__in=bots).values_list("ladder", flat=True)
    yield seasons.filter(sealed_entries__people=user).values_list("ladder", flat=True)


class Ladder(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True, default="", max_length=20_000, help_text="In Markdown.")
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+")
    seats = models.PositiveSmallIntegerField()
    deals = models.PositiveSmallIntegerField()
    limits = models.JSONField(default=dict, help_text="The limits in which it differs from the arena.")
    ruleset_source = models.TextField(default="", help_text="The file, if the ruleset was uploaded.")
    extra_house_bots = models.JSONField(default=list, help_text="Beyond those that play on every ladder.")
    bots_per_owner = models.PositiveSmallIntegerField(default=1)
    is_private = models.BooleanField(
        default=False,
        help_text="Only its organisers and those who are invited or entered see it and its matches.",
    )
    by_invitation = models.BooleanField(default=False)
    invited = models.ManyToManyField(User, related_name="ladders_invited_to")
    organisers = models.ManyToManyField(User, related_name="ladders")
    run_by_all_organisers = models.BooleanField(default=False)
    takes_server_organisers = models.BooleanField(
        default=False, help_text="Whether `hotel admin token --organiser` adds that user to its organisers."
    )
    enters_authors = models.BooleanField(default=False, help_text="Without asking. The operator's to set.")
    created_at = models.DateTimeField(auto_now_add=True)
    is_archived = models.BooleanField(default=False)

    objects = LadderQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ladder", args=[self.slug])

    def latest_season(self) -> "Season":
        return self.seasons.latest("number")

    def is_run_by(self, user: Visitor) -> bool:
        return Ladder.objects.run_by(user).filter(pk=self.pk).exists()

    def is_visible_to(self, user: Visitor) -> bool:
        return not self.is_private or self.pk in find_private_ladders(user)

    def get_invitees(self) -> models.QuerySet[User]:
        return Ladder.objects.filter(pk=self.pk).get_invitees()

    @property
    def contests(self) -> models.QuerySet[Contest]:
        """Those of its seasons, final runs and late entries, and any that a change of rules has replaced."""
        return Contest.objects.filter(kind="ladder", slug=self.slug)

    def create_contest(self, title: str = "") -> Contest:
        """The ladder must be locked, so that its privacy cannot change meanwhile."""
        return self.contests.create(
            kind="ladder", slug=self.slug, title=title or self.name, is_private=self.is_private
        )

    @property
    def match_limits(self) -> dict[str, float]:
        """The ladder's own limits, capped at the arena's, which the operator may have lowered since."""
        return {name: min(own, getattr(settings.HOTEL_LIMITS, name)) for name, own in self.limits.items()}


class Absence(models.TextChoices):
    """Why a place is not active."""

    WITHDRAWN = "withdrawn"
    DISPLACED = "displaced"
    """A bot of another owner with an author in common has the place. It returns when there is room."""
    SPARE = "spare"
    """Its owner's other bots had all the places. It stays out until it is made active."""


class PlaceQuerySet(models.QuerySet["Place"]):
    def claimed(self) -> Self:
        """Return the places of bots that play, or will as soon as there is room."""
        return self.filter(models.Q(is_active=True) | models.Q(absence=Absence.DISPLACED))


class Place(models.Model):
    """A bot's membership of a ladder. An inactive place stops the bot from being entered automatically."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="places", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="places")
    is_active = models.BooleanField()
    absence = models.CharField(max_length=10, choices=Absence, blank=True, help_text="Empty if it is active.")
    version = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="+", help_text="Null to follow the newest upload."
    )
    decided_at = models.DateTimeField(default=timezone.now)

    objects = PlaceQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ladder", "bot"], name="one_place_per_bot")]


class Bench(models.Model):
    """A version that is suspended from one ladder for faulting. It may work under other rules and limits."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="benches", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="benches")
    reason = models.TextField()
    released_at = models.DateTimeField(null=True, help_text="Faults before this time do not count.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ladder", "version"], name="one_bench_per_version")]


class GameSettings(NamedTuple):
    ruleset: StoredRuleset
    seats: int
    deals: int
    limits: dict[str, float]
    extra_house_bots: list[str]


class SeasonPhase(models.TextChoices):
    OPEN = "open"
    FROZEN = "frozen"
    FINAL = "final", "Final run"
    CLOSED = "closed"


class SeasonQuerySet(models.QuerySet["Season"]):
    def running(self) -> Self:
        return self.exclude(phase=SeasonPhase.CLOSED).filter(ladder__is_archived=False)

    def latest_per_ladder(self) -> Self:
        return self.exclude(ladder__seasons__number__gt=models.F("number"))

    def stale(self) -> Self:
        """Return the seasons whose results have changed since their last refit."""
        return self.filter(fitted_revision__lt=models.F("contest__revision"))


class Season(models.Model):
    """A period of a ladder whose results are rated together."""

    ladder = models.ForeignKey(Ladder, models.PROTECT, related_name="seasons")
    number = models.PositiveIntegerField()
    contest = models.OneToOneField(Contest, models.PROTECT, related_name="season")
    phase = models.CharField(max_length=10, choices=SeasonPhase, default=SeasonPhase.OPEN)
    is_paused = models.BooleanField(default=False)
    deadline = models.DateTimeField(null=True, help_text="When submissions freeze, or froze.")
    sealed_teams = models.JSONField(
        default=dict, help_text="Team id: the ids of its members at the deadline."
    )
    awaits_uploads_until = models.DateTimeField(
        null=True, help_text="Set while uploads that arrived by a deadline may still be waiting to be stored."
    )
    final_starts_at = models.DateTimeField(null=True)
    is_reconstructed = models.BooleanField(
        default=False,
        help_text="It froze before deadlines were recorded, so its sealed entries are inferred.",
    )
    final_ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, null=True, related_name="+")
    final_seats = models.PositiveSmallIntegerField(null=True)
    final_deals = models.PositiveSmallIntegerField(null=True)
    final_limits = models.JSONField(default=dict)
    final_house_bots = models.JSONField(default=list)
    final_contest = models.OneToOneField(Contest, models.PROTECT, null=True, related_name="final_of")
    final_matches = models.PositiveIntegerField(null=True, help_text="For each version in the final run.")
    podium_share = models.FloatField(
        default=DEFAULT_SHARE, help_text="The podium run's matches, as a share of the equal final run's."
    )
    podium_budget = models.PositiveIntegerField(
        null=True, help_text="In matches. Set when the equal run ends."
    )
    podium_round = models.PositiveIntegerField(default=0, help_text="How many rounds have been drawn.")
    podium = models.JSONField(null=True, help_text="How sure the podium is. See `SeasonPodiumSerializer`.")
    opened_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)
    matched_at = models.DateTimeField(null=True, help_text="When its last match was made.")
    fitted_revision = models.PositiveBigIntegerField(
        default=0, help_text="Of the contest, at the last refit."
    )
    storing_revision = models.PositiveBigIntegerField(
        default=0, help_text="Of the newest refit that has begun to store its standings."
    )
    fitted_at = models.DateTimeField(null=True)
    fit_seconds = models.FloatField(default=0, help_text="The CPU time that the last refit took.")
    scale_margin = models.FloatField(
        null=True, help_text="How far the whole board may move against house:random."
    )

    objects = SeasonQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ladder", "number"], name="one_season_per_number")]

    def __str__(self) -> str:
        return f"{self.ladder}, season {self.number}"

    def get_absolute_url(self) -> str:
        return f"{self.ladder.get_absolute_url()}?season={self.number}"

    @property
    def game(self) -> GameSettings:
        """How its matches are played. The final run fixes this, whatever becomes of the ladder's settings."""
        if self.final_ruleset and self.final_seats and self.final_deals:
            return GameSettings(
                self.final_ruleset,
                self.final_seats,
                self.final_deals,
                self.final_limits,
                self.final_house_bots,
            )
        ladder = self.ladder
        return GameSettings(
            ladder.ruleset, ladder.seats, ladder.deals, ladder.match_limits, ladder.extra_house_bots
        )

    @property
    def is_sealed(self) -> bool:
        return self.phase != SeasonPhase.OPEN

    @property
    def is_frozen(self) -> bool:
        return self.phase in (SeasonPhase.FROZEN, SeasonPhase.FINAL)

    @property
    def is_closed(self) -> bool:
        return self.phase == SeasonPhase.CLOSED

    @property
    def contest_ids(self) -> list[int]:
        return [self.contest_id, *filter(None, [self.final_contest_id])]

    @property
    def playing_contest(self) -> Contest:
        """The contest that new matches belong to."""
        return self.final_contest or self.contest


class Entry(models.Model):
    """A version that is active in a season, and so is given matches and a rank."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="entries")
    version = models.ForeignKey(Version, models.PROTECT, related_name="entries")
    waiting_since = models.DateTimeField(
        default=timezone.now, help_text="Its entry, or its last match's making."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "version"], name="one_entry_per_version")]


class Wakeup(models.Model):
    """A note to the schedulers that someone did something which may change who plays on any ladder.

    It is a new row and not a counter, so that authors never wait for one another's locks.
    """

    created_at = models.DateTimeField(auto_now_add=True)
