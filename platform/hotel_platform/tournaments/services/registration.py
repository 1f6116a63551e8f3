"""Invitations, entries, the versions that authors keep, and seeds that the organiser sets by hand."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.tournaments.models import BEFORE_START, Entry, Invitation, Seeding, State, Tournament
from hotel_platform.tournaments.permissions import get_admission_error, require_organiser, require_state
from hotel_platform.tournaments.services import sealing
from hotel_platform.tournaments.services.locking import lock_for_update
from hotel_platform.tournaments.services.notices import notify_invited


@transaction.atomic
def invite(tournament: Tournament, usernames: Iterable[str], *, by: Visitor) -> None:
    """Invite all of these users, or none of them if a name is unknown."""
    require_organiser(tournament, by)
    names = set(usernames)
    # SQLite lower-cases only ASCII, so each name is also tried as it was typed.
    users = list(
        User.objects.alias(lower=Lower("username")).filter(
            Q(lower__in={name.lower() for name in names}) | Q(username__in=names), is_active=True
        )
    )
    found = {user.username.lower() for user in users}
    if unknown := sorted(name for name in names if name.lower() not in found):
        raise RefusedError(
            f"Nobody was invited, because these names have no account: {', '.join(unknown[:20])}."
        )
    for user in users:
        if Invitation.objects.get_or_create(tournament=tournament, user=user)[1]:
            audit.record(by, "tournament.invite", "Invited a user.", event=tournament, user=user)
    if tournament.state != State.DRAFT and tournament.opens_at:
        notify_invited(tournament, [user.pk for user in users])  # A draft's invitees are told when it opens.


@transaction.atomic
def uninvite(tournament: Tournament, invitation_id: int, *, by: Visitor) -> None:
    """Bots that the user has already entered stay in the tournament."""
    require_organiser(tournament, by)
    if invitation := tournament.invitations.filter(pk=invitation_id).first():
        invitation.delete()
        audit.record(
            by, "tournament.uninvite", "Revoked an invitation.", event=tournament, user=invitation.user
        )


def enter_bots(tournament: Tournament, bots: Iterable[Bot], *, by: User) -> list[Entry]:
    """Authors enter their own bots during registration. The organiser enters any bot until the start."""
    with sealing.lock_and_catch_up(tournament):
        entries = [_enter_bot(tournament, bot, by) for bot in bots]
        tournament.plan.check_size(max(2, tournament.entries.count()))
    return entries


def _enter_bot(tournament: Tournament, bot: Bot, by: User) -> Entry:
    is_own = Bot.objects.owned_by(by).filter(pk=bot.pk).exists()
    if tournament.is_run_by(by):
        require_state(tournament, BEFORE_START, "add an entrant")
    elif not is_own:
        raise ForbiddenError("You can enter only your own bots, and those of your teams.")
    elif not tournament.entries.filter(bot=bot).exists():
        _check_admission(tournament, bot, by)
    # An organiser cannot consent, or they could enter a team's bot, leave the team and still read it.
    has_consent = is_own and not tournament.is_organised_by(by)
    entry, is_new = tournament.entries.get_or_create(bot=bot, defaults={"by_owner": has_consent})
    if is_new and tournament.is_run_by(by):
        remark = _seal_late_entry(entry) if tournament.state == State.CLOSED else ""
        sealing.record_for_entry(by, "tournament.enter", f"Entered {entry}{remark}.", entry)
    if has_consent and not entry.by_owner:
        entry.by_owner = True
        entry.save(update_fields=["by_owner"])
    return entry


def _seal_late_entry(entry: Entry) -> str:
    """The deadline holds for it too. A bot that had nothing by then gets an extension until now."""
    row, now = Entry.objects.filter(pk=entry.pk), timezone.now()
    sealing.seal_entries(row, entry.tournament.closes_at or now)
    is_late = bool(row.filter(version=None, building=None).update(extended_until=now))
    if is_late:
        sealing.seal_entries(row, now)
    entry.refresh_from_db()
    return " after the deadline, with an extension until now" if is_late else " after the deadline"


def enter_version(tournament: Tournament, bot: Bot, version_id: int | None, *, by: User) -> Entry:
    """Enter the bot if need be, and keep this version. With None, the newest that works plays."""
    with sealing.lock_and_catch_up(tournament):
        entry = _enter_bot(tournament, bot, by)
        tournament.plan.check_size(max(2, tournament.entries.count()))
        if entry.kept_id == version_id:
            return entry
        if not tournament.entries.authored_by(by).filter(pk=entry.pk).exists():
            raise ForbiddenError(f"Only the authors who entered {bot} can choose its version.")
        if entry.is_final or tournament.state not in BEFORE_START:
            raise ConflictError(f"The deadline has passed, so the version of {bot} cannot be changed.")
        if version_id and not bot.versions.filter(pk=version_id, is_ready=True).exists():
            raise RefusedError(f"{bot} has no working version with the id {version_id}.")
        entry.kept_id = version_id
        entry.save(update_fields=["kept"])
    return entry


def _check_admission(tournament: Tournament, bot: Bot, by: User) -> None:
    if error := get_admission_error(tournament, by):
        raise ForbiddenError(error)
    # The limit is per person, as on a ladder. Otherwise each new team would give them another entry.
    for person in User.objects.filter(pk__in=bot.people).order_by("pk"):
        entered = tournament.entries.filter(bot__in=Bot.objects.owned_by(person)).select_related("bot")
        if len(entered) >= tournament.bots_per_owner:
            raise ConflictError(
                f"The limit of bots per person is {tournament.bots_per_owner}, counting their teams' bots, "
                f"and {person} has {entered[0]}. Withdraw a bot to enter another."
            )


def set_seeds(tournament: Tournament, seeds: Mapping[int, int | None], *, by: Visitor) -> None:
    """`seeds` maps entry ids to seeds. Lower is better; entries without one follow in order of entry."""
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        require_state(tournament, BEFORE_START, "change the seeding")
        entries = {entry.pk: entry for entry in tournament.entries.select_related("bot")}
        if unknown := sorted(seeds.keys() - entries.keys()):
            raise RefusedError(f"This tournament has no entry {unknown[0]}.")
        changed = {pk: seed for pk, seed in seeds.items() if entries[pk].seed != seed}
        for pk, seed in changed.items():
            entries[pk].seed = seed
        Entry.objects.bulk_update([entries[pk] for pk in seeds], ["seed"], batch_size=200)
        if changed or tournament.seeding != Seeding.HAND:
            listed = ", ".join(f"{entries[pk]} {seed or 'none'}" for pk, seed in changed.items())
            summary = f"Set the seeding by hand: {listed or 'in order of entry'}."
            audit.record(by, "tournament.seed", summary, event=tournament)
        tournament.seeding = Seeding.HAND
