"""What the arena holds about a user. Columns are listed by name, so that a new secret is not included."""

from typing import Any

from allauth.socialaccount.models import SocialAccount
from auditlog.models import LogEntry
from axes.models import AccessAttempt
from django.db.models import Q, QuerySet
from knox.models import AuthToken

from hotel_platform.accounts.models import Invitation, PasswordLink, TerminalLogin, User
from hotel_platform.bosses.models import Duel
from hotel_platform.bots.models import Bot, BuildRecord, Upload, Version
from hotel_platform.challenges.models import Challenge, Comparison
from hotel_platform.classes.models import Classroom, Member, SealedMember, SealedWork
from hotel_platform.ladders.models import Extension, Ladder, Place, Revision, Ruling, SealedEntry, Standing
from hotel_platform.marks.models import Override
from hotel_platform.marks.selectors.sheets import get_own_marks
from hotel_platform.marks.serializers import OwnMarkSerializer
from hotel_platform.matches.models import Entrant, Match
from hotel_platform.news.models import MailChoice, Notification
from hotel_platform.signin.models import DeclinedPlace
from hotel_platform.similarity.models import Report, Teammate
from hotel_platform.tournaments.models import Entry, Tournament

Tables = dict[str, tuple["QuerySet[Any]", str]]
"""By name, the rows and their columns, which are separated by spaces."""

_SEASON = "season__ladder__slug season__number"


def get_tables(user: User) -> Tables:
    return _of_account(user) | _of_bots(user) | _of_events(user) | _of_classes(user)


def get_marks(user: User) -> list[dict[str, Any]]:
    """The released marks. They are worked out from the sealed records, so no table has them."""
    classes = Classroom.objects.filter(sealed_members__user=user).distinct().order_by("pk")
    return [
        {"class": classroom.name, **OwnMarkSerializer(own).data}
        for classroom in classes
        for own in get_own_marks(classroom, user)
        if own.mark
    ]


def _of_account(user: User) -> Tables:
    return {
        "account": (
            User.objects.filter(pk=user.pk),
            "id username former_username past_names email email_is_confirmed date_joined last_login "
            "is_organiser is_superuser is_from_roster",
        ),
        "sign-ins": (
            SocialAccount.objects.filter(user=user),
            "provider uid date_joined last_login extra_data",
        ),
        "tokens": (AuthToken.objects.filter(user=user), "created"),
        "terminal-log-ins": (TerminalLogin.objects.filter(user=user), "network expires_at"),
        "password-links": (PasswordLink.objects.filter(user=user), "issued_by__username expires_at"),
        "failed-log-ins": (
            AccessAttempt.objects.filter(username__in=user.login_names),
            "attempt_time ip_address user_agent failures_since_start",
        ),
        "sign-up-invitations": (Invitation.objects.filter(created_by=user), "created_at expires_at"),
        "notifications": (Notification.objects.visible_to(user), "created_at kind text path is_read"),
        "mail-choices": (MailChoice.objects.filter(user=user), "kinds"),
        "teams": (user.memberships.all(), "team team__name joined_at"),
        "team-invitations": (user.team_invitations.all(), "team team__name created_at"),
        "audit-by-you": (LogEntry.objects.filter(actor=user), "timestamp object_repr changes_text"),
        # The summary can tell of other people, or of a mark or an event that is not published.
        "audit-about-you": (
            LogEntry.objects.filter(additional_data__user=user.pk),
            "timestamp additional_data__action actor__username",
        ),
    }


def _of_bots(user: User) -> Tables:
    bots, versions = Bot.objects.owned_by(user), Version.objects.owned_by(user)
    return {
        "bots": (Bot.objects.filter(Q(pk__in=bots) | Q(owner=user)), "id name team__name summary created_at"),
        "versions": (versions, "id bot number package language created_at is_ready failure bench_reason"),
        "uploads": (Upload.objects.filter(version__in=versions), "version uploaded_at"),
        "builds": (BuildRecord.objects.filter(version__in=versions), "version build_log trial_log"),
        "matches": (
            Entrant.objects.filter(version__in=versions, match__in=Match.objects.visible_to(user)),
            "match version rank points games faults",
        ),
        "co-authored": (Teammate.objects.filter(user=user), "version"),
        "challenges": (Challenge.objects.filter(by=user), "match created_at"),
        "comparisons": (Comparison.objects.filter(by=user), "id new old outcome deals difference created_at"),
    }


def _of_events(user: User) -> Tables:
    ladders, tournaments = Ladder.objects.visible_to(user), Tournament.objects.visible_to(user)
    own = Q(version__in=Version.objects.owned_by(user), season__ladder__in=ladders)
    extensions = Extension.objects.filter(Q(user=user) | Q(people=user)).distinct()
    return {
        "ladders-run": (user.ladders.all(), "slug name"),
        "ladder-invitations": (user.ladders_invited_to.all(), "slug name"),
        "ladder-places": (
            Place.objects.filter(bot__in=Bot.objects.owned_by(user), ladder__in=ladders),
            "ladder__slug bot version is_active absence",
        ),
        "standings": (Standing.objects.filter(own), f"{_SEASON} version rank rating low high games"),
        "duels": (Duel.objects.filter(own), f"{_SEASON} version boss comparison__outcome"),
        "extensions": (extensions, f"{_SEASON} deadline created_at"),
        "sealed-entries": (SealedEntry.objects.filter(people=user), f"{_SEASON} bot version deadline"),
        "rulings": (
            Ruling.objects.filter(own | Q(by=user)),
            f"{_SEASON} version match reason created_at lifted_at",
        ),
        "similarity-reports-requested": (Report.objects.filter(organiser=user), "requested_at"),
        "revisions-made": (Revision.objects.filter(by=user), f"{_SEASON} number reason created_at"),
        "tournaments-run": (Tournament.objects.organised_by(user), "slug name"),
        "tournament-invitations": (tournaments.filter(invitations__user=user), "slug name"),
        "tournament-entries": (
            Entry.objects.authored_by(user).filter(tournament__in=tournaments),
            "tournament__slug bot version sealed_at extended_until",
        ),
    }


def _of_classes(user: User) -> Tables:
    details = "classroom__name name student_id email has_joined keep_days"
    return {
        "classes-run": (user.classes_run.all(), "id name"),
        "classes-assisted": (user.classes_assisted.all(), "id name"),
        "classes": (Member.objects.filter(user=user), f"{details} allows_reset awaited_team created_at"),
        "declined-classes": (DeclinedPlace.objects.filter(user=user), "member__classroom__name"),
        "class-records": (SealedMember.objects.filter(user=user), f"id {_SEASON} {details} username"),
        "class-work": (SealedWork.objects.filter(member__user=user), "member stage why uploads version"),
        "overridden-marks": (
            Override.objects.filter(
                user=user, scheme__is_released=True, scheme__season__closed_at__isnull=False
            ),
            "scheme__classroom__name scheme__season__number points reason",
        ),
    }
