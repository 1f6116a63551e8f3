"""A scheme applied to each row of a class's results. Marks are worked out when asked for, and not stored."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import TextChoices

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Classroom, Stage
from hotel_platform.classes.selectors.reports import Report
from hotel_platform.classes.selectors.rows import Progress
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.models import Ladder
from hotel_platform.marks.models import Override, Scheme
from hotel_platform.marks.selectors.boss_results import BossResult, BossState, FinalResults, LeagueResults
from hotel_platform.marks.selectors.schemes import Terms, get_scheme
from hotel_platform.teams.models import Membership, Team


class MarkState(TextChoices):
    PREVIEW = "preview", "preview"
    PENDING = "pending", "not final"
    FINAL = "final", "final"
    NONE = "none", "no mark"


@dataclass
class Mark:
    row: Progress
    user_id: int | None
    """None once the student is erased."""
    team: str
    override: Override | None
    state: MarkState = MarkState.NONE
    why: str = ""
    """Why it is pending, or why there is none."""
    rating: float | None = None
    bosses: list[BossResult] = field(default_factory=list)
    working_points: float = 0.0
    boss_points: float = 0.0
    rating_points: float = 0.0

    @property
    def id(self) -> int:
        return self.row.person.id

    @property
    def earned(self) -> float:
        """What the scheme gives so far."""
        return round(self.working_points + self.boss_points + self.rating_points, 2)

    @property
    def points(self) -> float | None:
        if self.state in (MarkState.PENDING, MarkState.NONE):
            return None
        return self.override.points if self.override else self.earned


class Sheet:
    """The number of queries does not depend on the size of the class."""

    def __init__(self, scheme: Scheme) -> None:
        season = scheme.season
        self.scheme, self.terms = scheme, Terms.of(season)
        self.report = Report(scheme.classroom, season, season.revisions.order_by("number").last())
        self.is_preview = self.report.revision is None
        self.total = scheme.get_total(len(self.terms.bosses))

    @cached_property
    def marks(self) -> list[Mark]:
        """In the order of the students' names."""
        classroom, season = self.report.classroom, self.report.season
        rows = self.report.get_rows()
        records = classroom.sealed_members.filter(season=season).values_list("number", "user")
        users = dict(records if season.is_sealed else classroom.members.values_list("pk", "user"))
        overrides = {override.user_id: override for override in self.scheme.overrides.all()}
        teams = self._get_teams(rows, users)
        marks = []
        for row in rows:
            user = users.get(row.person.id)
            mark = Mark(row, user, teams[row.person.id], overrides.get(user or 0))
            self._add_points(mark)
            mark.state, mark.why = self._get_state(mark)
            marks.append(mark)
        return marks

    @cached_property
    def pending(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.state is MarkState.PENDING]

    @cached_property
    def ratings(self) -> dict[int, float]:
        """By version, as the ladder's page shows them."""
        return dict(self.report.season.standings.leaderboard().values_list("version", "rating"))

    @cached_property
    def _results(self) -> FinalResults | LeagueResults:
        return (LeagueResults if self.is_preview else FinalResults)(self.report.season)

    @cached_property
    def _extended(self) -> set[int]:
        season = self.report.season
        running, unrated = season.extensions.filter(has_ended=False), season.sealed_entries.awaiting_rating()
        return {*running.values_list("people", flat=True), *unrated.values_list("people", flat=True)}

    def _get_teams(self, rows: list[Progress], users: Mapping[int, int | None]) -> dict[int, str]:
        """For each row, the team whose bot is marked. Without one, the student's teams at the deadline."""
        season, names = self.report.season, dict(Team.objects.values_list("pk", "name"))
        sealed = ((int(team), user) for team, people in season.sealed_teams.items() for user in people)
        joined: dict[int | None, list[str]] = defaultdict(list)
        for team, user in sealed if season.is_sealed else Membership.objects.values_list("team", "user"):
            joined[user] += [names[team]] if team in names else []

        def get_team(row: Progress) -> str:
            if row.version and row.version.bot.team_id:
                return names[row.version.bot.team_id]
            return "" if row.stage is Stage.INVITED else ", ".join(sorted(joined[users.get(row.person.id)]))

        return {row.person.id: get_team(row) for row in rows}

    def _add_points(self, mark: Mark) -> None:
        row, scheme = mark.row, self.scheme
        if row.version is None or row.stage not in (Stage.WORKING, Stage.FAULTY):
            return
        # Between the deadline and the close, a class's rows have no ratings.
        mark.rating = row.standing.rating if row.standing else self.ratings.get(row.version.pk)
        if scheme.boss_points:
            mark.bosses = [self._results.get(row.version, boss) for boss in self.terms.bosses]
        beaten = sum(result.state is BossState.BEATEN for result in mark.bosses)
        mark.working_points = scheme.working_points if row.is_working else 0.0
        mark.boss_points = round(beaten * scheme.boss_points, 2)
        mark.rating_points = 0.0 if mark.rating is None else scheme.score_rating(mark.rating)

    def _get_state(self, mark: Mark) -> tuple[MarkState, str]:
        if mark.row.stage in (Stage.INVITED, Stage.ERASED) and not mark.override:
            return MarkState.NONE, mark.row.why
        if self.is_preview:
            return MarkState.PREVIEW, ""
        if mark.override:
            return MarkState.FINAL, ""
        if mark.user_id in self._extended:
            return MarkState.PENDING, "An extension has not ended, or its entry is waiting to be rated."
        if any(result.is_unfinished for result in mark.bosses):
            return MarkState.PENDING, "A boss test has not finished."
        return MarkState.FINAL, ""


def get_sheet(report: Report) -> Sheet:
    sheet = Sheet(get_scheme(report))
    if report.revision != sheet.report.revision:
        raise RefusedError("Marks always follow the season's latest revision. Leave out `revision`.")
    return sheet


@dataclass(frozen=True)
class OwnMark:
    sheet: Sheet
    mark: Mark | None
    """None until it is both released and final."""


def get_own_marks(classroom: Classroom, user: User) -> list[OwnMark]:
    """Return each of the class's schemes, newest first, as this student may see it."""
    schemes = classroom.schemes.filter(season__ladder__in=Ladder.objects.visible_to(user))
    found = []
    for sheet in map(Sheet, schemes.select_related("season__ladder").order_by("-season")):
        marks = sheet.marks if sheet.scheme.is_released and not sheet.is_preview else []
        own = (mark for mark in marks if mark.user_id == user.pk and mark.state is MarkState.FINAL)
        found.append(OwnMark(sheet, next(own, None)))
    return found
