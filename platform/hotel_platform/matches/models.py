from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby
from operator import or_
from typing import Self

from django.db import models
from django.urls import reverse

from hotel_engine import Ruleset, ruleset_from_dict
from hotel_platform import hooks
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import UNFINISHED, Job, JobState
from hotel_scoring.seatings import seating, seed_commitment


class StoredRuleset(models.Model):
    """A ruleset as it was played, stored once. It never changes, even if a release changes the rules."""

    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    data = models.JSONField()

    def __str__(self) -> str:
        return self.name

    @cached_property
    def rules(self) -> Ruleset:
        return ruleset_from_dict(self.data, ignore_unknown=True)


class Contest(models.Model):
    """What a match counts towards, such as a ladder's season. The app that runs it has a key to this."""

    kind = models.CharField(max_length=20, help_text="The name of its page's route, which takes the slug.")
    slug = models.SlugField()
    title = models.CharField(max_length=200)
    revision = models.PositiveBigIntegerField(
        default=0, help_text="Goes up whenever its standings may change."
    )
    is_private = models.BooleanField(
        default=False, help_text="Only the `visible_matches` hook shows its matches."
    )

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse(self.kind, args=[self.slug])


def _is_public() -> models.Q:
    private = Contest.objects.filter(is_private=True)
    return models.Q(is_held=False) & (models.Q(contest=None) | ~models.Q(contest__in=private))


def _is_void() -> models.Q:
    return models.Q(job__state=JobState.DONE) & reduce(or_, hooks.void_matches.call(), models.Q(pk__in=[]))


class MatchQuerySet(models.QuerySet["Match"]):
    def for_display(self) -> Self:
        """Load what pages and the API show, which includes `is_void`."""
        entrants = Entrant.objects.select_related("version__bot__owner", "version__bot__team")
        rows = self.select_related("job", "contest", "ruleset").defer("ruleset__data")
        return rows.prefetch_related(models.Prefetch("entrants", entrants)).annotate(is_void=_is_void())

    def public(self) -> Self:
        """The matches that anyone may see. Public statistics must use only these."""
        return self.filter(_is_public())

    def visible_to(self, user: Visitor) -> Self:
        if not isinstance(user, User):
            return self.public()
        if user.is_superuser:
            return self.all()
        return self.filter(reduce(or_, hooks.visible_matches.call(user), _is_public()))

    def done(self) -> Self:
        return self.filter(job__state=JobState.DONE)

    def scored(self) -> Self:
        """Done, with its luck measured or not needed. Ratings and finals count only these."""
        return self.done().filter(is_awaiting_luck=False)

    def awaiting_luck(self) -> Self:
        """Done, but the scheduler has not measured its luck yet. A partial index makes this cheap."""
        return self.filter(is_awaiting_luck=True)

    def unfinished(self) -> Self:
        return self.filter(job__state__in=UNFINISHED)

    def not_cancelled(self) -> Self:
        return self.exclude(job__state=JobState.CANCELLED)

    def not_void(self) -> Self:
        return self.exclude(_is_void())

    def of_version(self, version_id: int) -> Self:
        return self.filter(pk__in=Entrant.objects.filter(version=version_id).values("match"))

    def of_bot(self, bot_id: int) -> Self:
        return self.filter(pk__in=Entrant.objects.filter(version__bot=bot_id).values("match"))

    def with_faults(self) -> Self:
        return self.filter(pk__in=Entrant.objects.filter(faults__gt=0).values("match"))


class Match(models.Model):
    job = models.OneToOneField(Job, models.PROTECT, related_name="match")
    contest = models.ForeignKey(Contest, models.PROTECT, null=True, related_name="matches", db_index=False)
    is_held = models.BooleanField(default=False, help_text="Its round is not revealed, so nor is who plays.")
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+")
    seats = models.PositiveSmallIntegerField()
    secret_seeds = models.JSONField(help_text="One for each deal. Show `public_seeds`.")
    limits = models.JSONField(default=dict, help_text="The limits in which it differs from the arena.")
    luck_model = models.CharField(
        max_length=100, default="", help_text="The evaluator that measures its luck. Empty if there is none."
    )
    is_awaiting_luck = models.BooleanField(
        default=False, help_text="True from when its result is stored until its luck is measured."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MatchQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["contest", "id"], name="matches_of_contest"),
            models.Index(
                fields=["id"], condition=models.Q(is_awaiting_luck=True), name="matches_awaiting_luck"
            ),
        ]

    def __str__(self) -> str:
        return f"Match {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    @property
    def is_done(self) -> bool:
        return self.job.state == JobState.DONE

    @property
    def has_luck(self) -> bool:
        return any(entrant.deal_luck for entrant in self.entrants.all())

    @property
    def deals(self) -> int:
        return len(self.secret_seeds)

    @property
    def game_count(self) -> int:
        return self.deals * self.seats

    @property
    def games_done(self) -> int:
        return self.game_count if self.is_done else min(self.job.games_done, self.game_count)

    @property
    def commitment(self) -> str:
        return seed_commitment(self.secret_seeds)

    @property
    def public_seeds(self) -> list[str] | None:
        """None until the match has a result, because an abandoned match may be retried."""
        return self.secret_seeds if self.is_done else None

    @property
    def ranking(self) -> list["Entrant"]:
        return sorted(self.entrants.all(), key=lambda entrant: (entrant.rank or 0, entrant.position))

    def games_by_deal(self) -> list[list["Game"]]:
        games = self.games.defer("decisions").order_by("deal", "sitting")
        return [list(deal) for _, deal in groupby(games, lambda game: game.deal)]

    def seated(self, sitting: int) -> list["Entrant"]:
        """The entrant at each seat."""
        entrants = list(self.entrants.all())
        return [entrants[position] for position in seating(self.seats, sitting)]


class Entrant(models.Model):
    """A version's part in a match. It holds all that standings need, so that a refit reads no game."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="entrants", db_index=False)
    position = models.PositiveSmallIntegerField(help_text="In the order round the table, from 0.")
    version = models.ForeignKey(Version, models.PROTECT, related_name="entrants", db_index=False)
    rank = models.PositiveSmallIntegerField(null=True, help_text="Null until the match has a result.")
    points = models.FloatField(default=0)
    games = models.PositiveIntegerField(default=0)
    mean_place = models.FloatField(null=True)
    faults = models.PositiveIntegerField(default=0)
    deal_points = models.JSONField(default=list, help_text="For each deal, summed over the sittings.")
    deal_luck = models.JSONField(
        default=list, help_text="As `deal_points`. Empty until it is measured, and if there is no evaluator."
    )

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["match", "position"], name="one_entrant_per_position")]
        indexes = [
            models.Index(fields=["version", "match"], name="matches_of_version"),
            models.Index(fields=["match"], condition=models.Q(faults__gt=0), name="matches_with_faults"),
        ]

    @property
    def luck(self) -> float | None:
        return sum(self.deal_luck) if self.deal_luck else None

    @property
    def skill_score(self) -> float | None:
        """Its points less its luck, or None if the luck is not measured."""
        return self.points - sum(self.deal_luck) if self.deal_luck else None


@dataclass(frozen=True)
class SeatResult:
    entrant: Entrant
    place: int
    points: float
    luck: float | None
    skill_score: float | None


class GameQuerySet(models.QuerySet["Game"]):
    def public(self) -> Self:
        return self._of_matches(Match.objects.public())

    def visible_to(self, user: Visitor) -> Self:
        return self._of_matches(Match.objects.visible_to(user))

    def with_match(self) -> Self:
        return self.prefetch_related(models.Prefetch("match", Match.objects.for_display()))

    def _of_matches(self, matches: MatchQuerySet) -> Self:
        # Tested for each game, so that one page of games does not need a list of all matches.
        return self.filter(models.Exists(matches.filter(pk=models.OuterRef("match"))))


class Game(models.Model):
    """`places`, `points` and `luck` are indexed by seat, and take faults into account."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="games", db_index=False)
    deal = models.PositiveSmallIntegerField()
    sitting = models.PositiveSmallIntegerField()
    turns = models.PositiveIntegerField()
    places = models.JSONField()
    points = models.JSONField()
    luck = models.JSONField(null=True, help_text="Null until it is measured, and if there is no evaluator.")
    faults = models.JSONField(default=list, help_text="Each has seat, step and kind, as in a replay.")
    decisions = models.BinaryField(help_text="See hotel_platform.matches.compression.")

    objects = GameQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "deal", "sitting"], name="one_result_per_game")
        ]

    def __str__(self) -> str:
        return f"Deal {self.deal + 1}, sitting {self.sitting + 1}"

    def get_absolute_url(self) -> str:
        return reverse("game", args=[self.pk])

    @property
    def is_pruned(self) -> bool:
        """Whether retention has deleted its replay and logs. The result is always kept."""
        return not self.decisions

    @property
    def seated(self) -> list[Entrant]:
        return self.match.seated(self.sitting)

    @property
    def skill_scores(self) -> list[float] | None:
        """By seat, or None if the luck is not measured."""
        if self.luck is None:
            return None
        return [points - luck for points, luck in zip(self.points, self.luck, strict=True)]

    @property
    def ranking(self) -> list[SeatResult]:
        unmeasured = [None] * len(self.places)
        columns = self.places, self.points, self.luck or unmeasured, self.skill_scores or unmeasured
        return sorted(map(SeatResult, self.seated, *columns), key=lambda seat: seat.place)

    @property
    def winners(self) -> list[Entrant]:
        return [entrant for entrant, points in zip(self.seated, self.points, strict=True) if points]

    @property
    def faulted(self) -> list[tuple[Entrant, str]]:
        """Each entrant that had a fault, with the fault's kind."""
        seated = self.seated
        return [(seated[fault["seat"]], fault["kind"]) for fault in self.faults]


class SeatRecord(models.Model):
    """A bot's output, notes and decision times in one game. Only its owner and organisers may see them."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="records", db_index=False)
    seat = models.PositiveSmallIntegerField()
    data = models.BinaryField(help_text="See hotel_platform.matches.compression.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["game", "seat"], name="one_record_per_seat")]
