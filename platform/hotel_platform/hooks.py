"""The hooks through which an app extends a lower one, so that the lower app need not import it.

An app registers its receivers in `AppConfig.ready`, so they are called in the order of `INSTALLED_APPS`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

if TYPE_CHECKING:
    from django.db.models import Model, Q, QuerySet

    from hotel_engine import Replay
    from hotel_platform.accounts.models import User
    from hotel_platform.bots.models import Bot, Upload, Version
    from hotel_platform.classes.models import Member
    from hotel_platform.jobs.handlers import JobHandler
    from hotel_platform.ladders.models import Ladder, Season
    from hotel_platform.matches.models import Game, Match
    from hotel_platform.teams.models import Team

P = ParamSpec("P")
R = TypeVar("R")


class Hook(Generic[P, R]):
    """Unlike a Django signal it is typed, so mypy checks each receiver and each call."""

    def __init__(self) -> None:
        self._receivers: list[Callable[P, R]] = []

    def register(self, receiver: Callable[P, R]) -> None:
        self._receivers.append(receiver)

    def call(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        return [receiver(*args, **kwargs) for receiver in self._receivers]


class BuildOutcome(Enum):
    READY = auto()
    """The version was built and passed its trial game."""
    FAILED = auto()
    """The build or the trial game failed."""
    ABANDONED = auto()
    """No worker could finish the job, which need not be the bot's fault."""


on_build_finished: "Hook[[Version, BuildOutcome], None]" = Hook()
"""Called with the version that was built, in the transaction that stores the outcome."""

on_match_finished: "Hook[[Match, Sequence[tuple[int, Replay]]], Callable[[], object]]" = Hook()
"""Called with a match's verified games as (sitting, replay), outside any transaction. A receiver does its
slow work here, and returns a function that is run in the transaction that stores the match."""

on_user_deleted: "Hook[[User], None]" = Hook()
"""Called in the transaction that deletes an account. A receiver raises `ConflictError` to prevent that."""

on_role_set: "Hook[[User, User | None], None]" = Hook()
"""Called with a user who has been made an organiser or dismissed, and the operator who did it. That is None
for a command on the server, which calls it even if the user was an organiser already."""

can_sign_in: "Hook[[User], bool]" = Hook()
"""Whether this user has a way to log in that needs no password."""

verified_addresses: "Hook[[User], Collection[str]]" = Hook()
"""The email addresses, in lower case, that a provider has verified as this user's."""

on_address_confirmed: "Hook[[User], None]" = Hook()
"""Called in the transaction that confirms this user's email address by mail."""

on_place_taken: "Hook[[Member, User], None]" = Hook()
"""Called with a place on a roster, as it was, and the user who has taken it. The class's records have passed
to that user by then, except those with sealed work."""

on_password_reset: "Hook[[User], None]" = Hook()
"""Called in the transaction that resets a password. A receiver ends any other way into the account."""

on_roster_changed: "Hook[[Collection[int]], None]" = Hook()
"""Called with the ids of a class's members, in the transaction that adds them or corrects their details."""

reserved_names: "Hook[[], Iterable[str]]" = Hook()
"""The names that a new user may not take, in any letter case, because pages show them as bots' authors."""

before_team_grows: "Hook[[Team, User], None]" = Hook()
"""Called before this user founds or joins this team, or invites someone to it. A receiver raises
`ConflictError` to prevent that."""

before_entry: "Hook[[Ladder, Bot], None]" = Hook()
"""Called before an author makes this bot active on this ladder. A receiver can raise `ConflictError`."""

on_team_changed: "Hook[[Collection[int]], None]" = Hook()
"""Called once someone's joining or leaving a team is committed, with the ids of that user and its members."""

before_author_action: "Hook[[], None]" = Hook()
"""Called first in the transaction of an author's action, such as joining a team. A receiver seals any
deadline that has passed, so that the action stays out of its record even if the scheduler is late."""

before_upload: "Hook[[datetime], None]" = Hook()
"""Called in place of `before_author_action` for an upload, with the time at which it arrived. A receiver
also locks whatever has had a deadline since then, so that `on_upload` takes no lock out of order."""

on_upload: "Hook[[Upload], None]" = Hook()
"""Called last in the transaction that stores an upload. A receiver counts it for any deadline that was
sealed after it arrived."""

pending_deadlines: "Hook[[int], Sequence[datetime]]" = Hook()
"""The passed deadlines whose entries still wait for a build of the bot with this id."""

on_season_sealed: "Hook[[Season, Collection[int] | None], None]" = Hook()
"""Called in the transaction that stores a season's sealed entries: with None at its deadline, and with the
ids of the users whom an extension covers when that ends."""

on_season_amended: "Hook[[Season, Bot, Collection[int]], None]" = Hook()
"""Called in the transaction that counts an upload of this bot for a deadline that was already sealed, with
the ids of the bot's authors at that deadline."""

on_season_reopened: "Hook[[Season], None]" = Hook()
"""Called in the transaction that deletes a season's sealed entries, when an organiser reopens submissions."""

retained_versions: "Hook[[], Q]" = Hook()
"""A filter for the versions that must not be erased yet, although their owner's account is deleted."""

managed_versions: "Hook[[User], Q]" = Hook()
"""A filter for the versions that this organiser may inspect and manage. Only a `RetainedAccess` filter
reaches the versions of deleted accounts."""

readable_versions: "Hook[[User], Q]" = Hook()
"""Like `managed_versions`, for the versions that this user may only inspect, as a class's assistant does."""

managing_events: "Hook[[User, Version], Sequence[Model]]" = Hook()
"""The ladders, tournaments or classes through which this organiser manages this version. An app that
registers for `managed_versions` registers here too, or its audit trails would miss downloads of sources."""

ladder_invitations: "Hook[[], QuerySet[Any]]" = Hook()
"""Rows with a `ladder` and a `user`, who is invited to it although the ladder's own list may not say so."""

visible_ladders: "Hook[[User], Q]" = Hook()
"""A filter for the private ladders that this user may watch although they are not invited."""

visible_matches: "Hook[[User], Q]" = Hook()
"""A filter for the matches that this user may see although they are not public."""

void_matches: "Hook[[], Q]" = Hook()
"""A filter for the matches whose results do not count, because of a ruling."""

leagues: "Hook[[Season, Sequence[Version]], Mapping[int, int]]" = Hook()
"""The league of each of these versions' authors in this season, by the version's id. House bots have none."""

is_first_rank_awaited: "Hook[[], bool]" = Hook()
"""Whether a newcomer to a ladder is waiting for a first rank, in which case duels with bosses give way."""

version_notices: "Hook[[Version, User], str]" = Hook()
"""What this user may be told about this version, such as why it does not play, or an empty string."""

published_files: "Hook[[], Mapping[str, bytes]]" = Hook()
"""What the arena gives to every author, by path: the kit's files, `docs/NAME.md` and `examples/...`."""

viewer_chances_url: "Hook[[Game], str]" = Hook()
"""The URL from which the viewer loads this game's winning chances. The first receiver's is used."""


class NoticeKind(StrEnum):
    ANNOUNCEMENT = "announcement"
    BUILD = "build"
    BENCHED = "benched"
    DISPLACED = "displaced"
    VERDICT = "verdict"
    INVITATION = "invitation"
    RULING = "ruling"
    LEAGUE = "league"
    DEADLINE = "deadline"


@dataclass(frozen=True)
class Notice:
    kind: NoticeKind
    text: str
    """One or two sentences of plain text. It must tell of no result that is held back."""
    path: str
    """The page on this site that says more."""
    key: str = ""
    """If it is set, a user who already has a notification of this kind with this key gets no other."""


notify: "Hook[[Collection[int], Notice], None]" = Hook()
"""Tells the users with these ids. Call it in the transaction that makes the change."""

job_handlers: "dict[str, type[JobHandler]]" = {}
"""The handler for each value of `Job.kind`."""


@dataclass(frozen=True)
class PeriodicJob:
    """`run` must be safe to interrupt, and to run in two schedulers at once."""

    name: str
    """What it does, to follow "Cannot" in the log."""
    run: Callable[[], object]
    every_seconds: float = 0.0
    """The pause between runs, if it is to be longer than a tick."""
    keeps_up: bool = False
    """Whether it may use a whole core when it is behind. Other jobs rest for as long as they ran."""


periodic_jobs: list[PeriodicJob] = []
"""What `hotel scheduler` runs, each in a thread of its own."""


class Slot(StrEnum):
    """A place in a page, marked `{% slot "VALUE" %}`, where other apps' templates are included."""

    HEAD = "head"
    HEADER = "header"
    TOP_BAR = "top-bar"
    FOOTER = "footer"
    ERROR = "error"
    HOME = "home"
    ORGANISE = "organise"
    LOG_IN = "log-in"
    SIGN_UP = "sign-up"
    NO_SIGN_UP = "no-sign-up"
    PASSWORD_LINK = "password-link"
    ACCOUNT_TOP = "account-top"
    ACCOUNT_LOG_IN = "account-log-in"
    ACCOUNT = "account"
    DELETE_ACCOUNT = "delete-account"
    TEAM_TOP = "team-top"
    TEAM = "team"
    TEAM_INVITATION = "team-invitation"
    MY_BOTS = "my-bots"
    UPLOAD = "upload"
    BOT_TOP = "bot-top"
    BOT = "bot"
    BOT_BOTTOM = "bot-bottom"
    VERSION_TOP = "version-top"
    VERSION = "version"
    VERSION_BOTTOM = "version-bottom"
    MATCH = "match"
    GAME_ACTIONS = "game-actions"
    LADDER_TOP = "ladder-top"
    LADDER = "ladder"
    TOURNAMENT_TOP = "tournament-top"
    CLASS_TOP = "class-top"
    """On the organisers' page of a class, and on a member's."""
    MANAGE_LADDER = "manage-ladder"
    MANAGE_TOURNAMENT = "manage-tournament"
    MANAGE_CLASS = "manage-class"


slot_templates: dict[Slot, list[str]] = {slot: [] for slot in Slot}


def fill_slots(app: str, *slots: Slot) -> None:
    """Register the template `APP/slots/VALUE.html` for each slot. It gets the page's context."""
    for slot in slots:
        slot_templates[slot].append(f"{app}/slots/{slot}.html")
