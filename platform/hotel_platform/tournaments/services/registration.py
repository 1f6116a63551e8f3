"""Invitations, entries, and seeds that the organiser sets by hand."""

from collections.abc import Iterable, Mapping

from django.db.models import Q
from django.db.models.functions import Lower

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.tournaments.models import BEFORE_START, Entry, Invitation, Seeding, State, Tournament
from hotel_platform.tournaments.permissions import get_admission_error, require_organiser, require_state
from hotel_platform.tournaments.services.locking import lock_for_update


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
    invitations = (Invitation(tournament=tournament, user=user) for user in users)
    Invitation.objects.bulk_create(invitations, ignore_conflicts=True)


def uninvite(tournament: Tournament, invitation_id: int, *, by: Visitor) -> None:
    """Bots that the user has already entered stay in the tournament."""
    require_organiser(tournament, by)
    tournament.invitations.filter(pk=invitation_id).delete()


def enter_bots(tournament: Tournament, bots: Iterable[Bot], *, by: User) -> list[Entry]:
    """Authors enter their own bots during registration. The organiser enters any bot until the start."""
    with lock_for_update(tournament):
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
    frozen = bot.current if tournament.state == State.CLOSED else None
    # An organiser cannot consent, or they could enter a team's bot, leave the team and still read it.
    has_consent = is_own and by.pk != tournament.organiser_id
    entry, _ = tournament.entries.get_or_create(
        bot=bot, defaults={"by_owner": has_consent, "version": frozen}
    )
    if has_consent and not entry.by_owner:
        entry.by_owner = True
        entry.save(update_fields=["by_owner"])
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
        entries = {entry.pk: entry for entry in tournament.entries.all()}
        if unknown := sorted(seeds.keys() - entries.keys()):
            raise RefusedError(f"This tournament has no entry {unknown[0]}.")
        for pk, seed in seeds.items():
            entries[pk].seed = seed
        Entry.objects.bulk_update([entries[pk] for pk in seeds], ["seed"], batch_size=200)
        tournament.seeding = Seeding.HAND
