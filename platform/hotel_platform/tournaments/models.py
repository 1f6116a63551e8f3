import uuid
from datetime import datetime
from typing import Any, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.models import Ladder
from hotel_platform.matches.models import Contest, Match, StoredRuleset
from hotel_scoring.tournaments import Format, Plan
from hotel_scoring.tournaments.plan import MAX_DEALS, MAX_ENTRANTS, MAX_GROUP, MAX_ROUNDS, RULES_VERSION


class State(models.TextChoices):
    DRAFT = "draft"
    REGISTRATION = "registration", "Registration open"
    CLOSED = "closed", "Registration closed"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"


BEFORE_START = (State.DRAFT, State.REGISTRATION, State.CLOSED)
IN_PROGRESS = (State.RUNNING, State.PAUSED)

FORMATS = [
    (Format.SWISS.value, "Swiss"),
    (Format.ROUND_ROBIN.value, "Round robin"),
    (Format.KNOCK_OUT.value, "Knock-out"),
    (Format.GROUPS_KNOCK_OUT.value, "Groups, then a knock-out"),
    (Format.DOUBLE_ELIMINATION.value, "Double elimination"),
]


class Admission(models.TextChoices):
    OPEN = "open", "Anyone with an account"
    INVITED = "invited", "Only those invited"


class Seeding(models.TextChoices):
    LOT = "lot", "By lot"
    LADDER = "ladder", "From a ladder"
    HAND = "hand", "By hand"


def _in_range(minimum: int, maximum: int) -> list[Any]:
    return [MinValueValidator(minimum), MaxValueValidator(maximum)]


class TournamentQuerySet(models.QuerySet["Tournament"]):
    def for_listing(self) -> Self:
        rows = self.select_related("organiser", "ruleset", "ladder").defer("field", "ruleset__data")
        rows = rows.prefetch_related("co_organisers")
        entries = Entry.objects.filter(tournament=models.OuterRef("pk")).values("tournament")
        return rows.annotate(size=models.Subquery(entries.annotate(n=models.Count("pk")).values("n")))

    def organised_by(self, user: User) -> Self:
        """Tournaments that name the user as an organiser. Unlike `run_by`, it ignores their role."""
        return self.filter(models.Q(organiser=user) | models.Q(pk__in=user.shared_tournaments.values("pk")))

    def run_by(self, user: Visitor) -> Self:
        if not isinstance(user, User):
            return self.none()
        if user.is_superuser:
            return self.all()
        return self.organised_by(user) if user.is_organiser else self.none()

    def holding_back(self) -> Self:
        """Tournaments with a round whose results are secret. A count of jobs or faults would leak them."""
        return self.filter(held_from__lte=models.F("paired")).exclude(state=State.CANCELLED)

    def joined_by(self, user: User) -> Self:
        """Tournaments to which the user is invited, or in which they have or had a bot."""
        invited = Invitation.objects.filter(user=user).values("tournament")
        own = models.Q(bot__in=Bot.objects.owned_by(user)) | models.Q(people=user)
        entered = Entry.objects.filter(own).values("tournament")
        return self.filter(models.Q(pk__in=invited) | models.Q(pk__in=entered))

    def visible_to(self, user: Visitor) -> Self:
        announced = self.filter(opens_at__isnull=False).exclude(state=State.DRAFT)
        public = announced.filter(is_private=False)
        return public | announced.joined_by(user) | self.run_by(user) if isinstance(user, User) else public


class Tournament(models.Model):
    """Change it only in `lock_for_update`. The fields from `paired` on can leak held results."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True, max_length=20_000, help_text="In Markdown.")
    organiser = models.ForeignKey(User, models.PROTECT, related_name="tournaments")
    co_organisers = models.ManyToManyField(
        User, related_name="shared_tournaments", help_text="Each can do all that `organiser` can."
    )
    contest = models.OneToOneField(Contest, models.PROTECT, related_name="tournament")
    created_at = models.DateTimeField(auto_now_add=True)

    is_private = models.BooleanField(
        "private", default=False, help_text="Only those who are invited or entered see it and its matches."
    )
    admission = models.CharField("who may enter", max_length=20, choices=Admission, default=Admission.OPEN)
    bots_per_owner = models.PositiveSmallIntegerField(default=1, validators=_in_range(1, MAX_ENTRANTS))
    opens_at = models.DateTimeField("registration opens", null=True, blank=True)
    closes_at = models.DateTimeField(
        "deadline", null=True, blank=True, help_text="Only versions that are uploaded by then can play."
    )
    starts_at = models.DateTimeField("start", null=True, blank=True)
    awaits_uploads_until = models.DateTimeField(
        null=True, help_text="Until then, uploads that arrived by a deadline may be waiting to be stored."
    )
    discarded_deadline = models.DateTimeField(
        null=True, help_text="While registration is reopened, the deadline that had passed."
    )
    seeding = models.CharField(max_length=20, choices=Seeding, default=Seeding.LOT)
    ladder = models.ForeignKey(
        Ladder,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The ladder whose standings give the seeding.",
    )

    format = models.CharField(max_length=30, choices=FORMATS)
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+")
    rules_version = models.PositiveSmallIntegerField(default=RULES_VERSION)
    table_size = models.PositiveSmallIntegerField(
        "seats at a table", default=2, validators=_in_range(MIN_SEATS, MAX_SEATS)
    )
    rounds = models.PositiveSmallIntegerField(
        "Swiss rounds", null=True, blank=True, validators=_in_range(1, MAX_ROUNDS)
    )
    groups = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=_in_range(1, MAX_ENTRANTS // 2)
    )
    qualifiers = models.PositiveSmallIntegerField(
        "qualifiers per group", default=2, validators=_in_range(1, MAX_GROUP)
    )
    league_deals = models.PositiveSmallIntegerField(default=8, validators=_in_range(1, MAX_DEALS))
    knock_out_deals = models.PositiveSmallIntegerField(
        "knock-out deals", default=16, validators=_in_range(1, MAX_DEALS)
    )
    final_deals = models.PositiveSmallIntegerField(default=32, validators=_in_range(1, MAX_DEALS))
    tie_deals = models.PositiveSmallIntegerField(
        "extra deals after a tie", default=4, validators=_in_range(1, MAX_DEALS)
    )
    tie_cap = models.PositiveSmallIntegerField(
        "most extra deals", default=16, validators=_in_range(0, MAX_DEALS)
    )
    held_from = models.PositiveSmallIntegerField(
        "hold results back from round",
        null=True,
        blank=True,
        validators=_in_range(1, 10_000),
        help_text="This round and later ones are played, but shown only when the organiser reveals them.",
    )

    field = models.JSONField(default=list, help_text="The entrants as they were seeded at the start.")
    lot = models.CharField(max_length=64, blank=True)
    problem = models.TextField(blank=True, help_text="Why a scheduled start failed.")
    paired = models.PositiveIntegerField(default=0, help_text="The number of rounds so far.")
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT, db_index=True)
    exits = models.JSONField(default=list)
    has_work = models.BooleanField(
        default=False, help_text="The scheduler may have a round to pair or a match to create."
    )
    stamp = models.UUIDField(
        default=uuid.uuid4, help_text="Replaced at every change, to detect concurrent changes."
    )

    objects = TournamentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tournament", args=[self.slug])

    @property
    def plan(self) -> Plan:
        """The settings for the rules. Raises `TournamentError` if they are inconsistent."""
        settings = {name: getattr(self, name) for name in Plan.__struct_fields__}
        return Plan(**settings | {"ruleset": self.ruleset.data})

    @property
    def deadline(self) -> datetime | None:
        """Registration closes at the start if it has not closed before."""
        return min(filter(None, [self.closes_at, self.starts_at]), default=None)

    @property
    def has_started(self) -> bool:
        return bool(self.field)

    def is_run_by(self, user: Visitor) -> bool:
        if not isinstance(user, User):
            return False
        return user.is_superuser or (user.is_organiser and self.is_organised_by(user))

    def is_organised_by(self, user: User) -> bool:
        return user.pk == self.organiser_id or self.co_organisers.contains(user)

    @property
    def organisers(self) -> list[User]:
        return [self.organiser, *sorted(self.co_organisers.all(), key=lambda user: user.username)]

    def is_round_held(self, number: int) -> bool:
        """Whether the results of the round with this number are secret."""
        return self.held_from is not None and number >= self.held_from

    @property
    def is_holding_back(self) -> bool:
        """Whether a round whose results are secret has begun."""
        return self.is_round_held(self.paired)

    @property
    def public_state(self) -> State:
        """Hides the end while results are held, since it would leak the number of rounds and ties."""
        secretly_over = self.state == State.FINISHED and self.is_holding_back
        return State.RUNNING if secretly_over else State(self.state)


class Invitation(models.Model):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="invitations", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="tournament_invitations")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tournament", "user"], name="one_invitation_per_tournament")
        ]


class EntryQuerySet(models.QuerySet["Entry"]):
    def for_display(self) -> Self:
        return self.select_related("bot__owner", "bot__team", "version__bot__owner", "version__bot__team")

    def authored_by(self, user: Visitor) -> Self:
        """The entries of the user's bots. From the deadline on, the teammates of that moment count."""
        if not isinstance(user, User):
            return self.none()
        unsealed = models.Q(sealed_at=None, bot__in=Bot.objects.owned_by(user))
        sealed = models.Q(sealed_at__isnull=False, pk__in=user.tournament_entries.values("pk"))
        return self.filter(unsealed | sealed)

    def with_open_extension(self) -> Self:
        return self.filter(extended_until__gt=models.F("sealed_at"))

    def in_seed_order(self) -> Self:
        return self.order_by(models.F("seed").asc(nulls_last=True), "pk")


class Entry(models.Model):
    """The deadline seals it: it stores `people`, `version` and `uploaded_at`, which no author can change."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entries", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="tournament_entries")
    by_owner = models.BooleanField(
        help_text="Its owner entered it, and so lets the organiser see its source."
    )
    version = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="+", help_text="The version that plays."
    )
    uploaded_at = models.DateTimeField(null=True, help_text="The version's last upload before the deadline.")
    kept = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="+", help_text="Its author's choice over the newest."
    )
    people = models.ManyToManyField(
        User, related_name="tournament_entries", help_text="Its authors at the deadline."
    )
    sealed_at = models.DateTimeField(null=True, help_text="The deadline by which its version was chosen.")
    extended_until = models.DateTimeField(null=True, help_text="A later deadline for this entry alone.")
    withdrawn_at = models.DateTimeField(null=True, help_text="Unlike the exit, it leaks no held result.")
    building = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="+", help_text="Uploaded in time, and not yet built."
    )
    seed = models.PositiveIntegerField(
        null=True, help_text="From 1. Before the start, as set by hand; after it, null if it does not play."
    )

    objects = EntryQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tournament", "bot"], name="one_entry_per_tournament")]

    def __str__(self) -> str:
        return str(self.bot)

    @property
    def full_name(self) -> str:
        """It has no version number until the deadline has chosen one."""
        return (self.version or self.bot).full_name

    @property
    def has_open_extension(self) -> bool:
        return bool(self.sealed_at and self.extended_until and self.extended_until > self.sealed_at)

    @property
    def is_final(self) -> bool:
        """Whether its last deadline has passed."""
        return self.sealed_at is not None and not self.has_open_extension


class Round(models.Model):
    """Only a tournament's latest round ever changes."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="played", db_index=False)
    number = models.PositiveIntegerField()
    data = models.JSONField(help_text="A hotel_scoring.tournaments.Round, with its results so far.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tournament", "number"], name="one_round_per_number")]


class Fixture(models.Model):
    """Links a match to its round, table and leg, which are numbered as in a `MatchDue`."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="fixtures", db_index=False)
    round = models.PositiveIntegerField()
    table = models.PositiveIntegerField()
    leg = models.PositiveIntegerField(help_text="0, or more for extra deals after a tie.")
    match = models.OneToOneField(Match, models.PROTECT, related_name="fixture")
    commitment = models.CharField(
        max_length=64, help_text="The hash of the match's seeds, stored when it was created."
    )
    is_open = models.BooleanField(default=True, help_text="Whether its table still waits for its result.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tournament", "round", "table", "leg"], name="one_match_per_leg")
        ]
        indexes = [
            models.Index(fields=["tournament"], condition=models.Q(is_open=True), name="open_fixtures")
        ]

    def __str__(self) -> str:
        return f"Round {self.round}, table {self.table_number}"

    def get_absolute_url(self) -> str:
        return reverse("tournament-table", args=[self.tournament.slug, self.round, self.table_number])

    @property
    def table_number(self) -> int:
        return self.table + 1

    @property
    def key(self) -> tuple[int, int, int]:
        return self.round, self.table, self.leg
