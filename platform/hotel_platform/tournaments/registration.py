"""Who takes part: invitations, entries and seeds set by hand."""

from collections.abc import Iterable, Mapping

from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.tournaments.changes import changing, require_organiser, require_state
from hotel_platform.tournaments.models import (
    BEFORE_START,
    Admission,
    Entry,
    Invitation,
    Seeding,
    State,
    Tournament,
)


def invite(tournament: Tournament, usernames: Iterable[str], *, by: Visitor) -> None:
    """All of them, or none if a name is unknown."""
    require_organiser(tournament, by)
    wanted = set(usernames)
    # SQLite lowers only ASCII, so a name is also tried as it was typed.
    users = list(
        User.objects.alias(lower=Lower("username")).filter(
            Q(lower__in={name.lower() for name in wanted}) | Q(username__in=wanted), is_active=True
        )
    )
    found = {user.username.lower() for user in users}
    if unknown := sorted(name for name in wanted if name.lower() not in found):
        raise RefusedError(f"Nobody was invited, since these have no account: {', '.join(unknown[:20])}.")
    invitations = (Invitation(tournament=tournament, user=user) for user in users)
    Invitation.objects.bulk_create(invitations, ignore_conflicts=True)


def uninvite(tournament: Tournament, invitation_id: int, *, by: Visitor) -> None:
    """Bots that are entered stay so."""
    require_organiser(tournament, by)
    tournament.invitations.filter(pk=invitation_id).delete()


def why_not_admitted(tournament: Tournament, user: User) -> str:
    """Empty if the user may enter a bot now."""
    deadline = tournament.closes_at or tournament.starts_at
    if tournament.state != State.REGISTRATION or (deadline and deadline <= timezone.now()):
        return "Registration is not open."
    if tournament.admission == Admission.INVITED and not tournament.invitations.filter(user=user).exists():
        return "This tournament is by invitation. Ask its organiser for one."
    return ""


def enter(tournament: Tournament, bots: Iterable[Bot], *, by: User) -> list[Entry]:
    """An author enters their own during registration; the organiser anyone's, until the start."""
    with changing(tournament):
        entries = [_enter(tournament, bot, by) for bot in bots]
        tournament.plan.check_size(max(2, tournament.entries.count()))
    return entries


def _enter(tournament: Tournament, bot: Bot, by: User) -> Entry:
    own = Bot.objects.owned_by(by).filter(pk=bot.pk).exists()
    if tournament.is_run_by(by):
        require_state(tournament, BEFORE_START, "add an entrant")
    elif not own:
        raise ForbiddenError("You can enter only your own bots, and those of your teams.")
    elif not tournament.entries.filter(bot=bot).exists():
        _admit(tournament, bot, by)
    frozen = bot.current if tournament.state == State.CLOSED else None
    # Not the organiser's own word: they could enter a team's bot, leave the team, and read on.
    allowed = own and by.pk != tournament.organiser_id
    entry, _ = tournament.entries.get_or_create(bot=bot, defaults={"by_owner": allowed, "version": frozen})
    if allowed and not entry.by_owner:
        entry.by_owner = True
        entry.save(update_fields=["by_owner"])
    return entry


def _admit(tournament: Tournament, bot: Bot, by: User) -> None:
    if why_not := why_not_admitted(tournament, by):
        raise ForbiddenError(why_not)
    # By person, as on a ladder: anyone can form teams, and would otherwise have an entry for each.
    for person in User.objects.filter(pk__in=bot.people).order_by("pk"):
        entered = tournament.entries.filter(bot__in=Bot.objects.owned_by(person)).select_related("bot")
        if len(entered) >= tournament.bots_per_owner:
            raise ConflictError(
                f"Each person may have {tournament.bots_per_owner} here at most, counting their teams' bots, "
                f"and {person} has {entered[0]}. Withdraw a bot to enter another."
            )


def seed_by_hand(tournament: Tournament, seeds: Mapping[int, int | None], *, by: Visitor) -> None:
    """`seeds` are by entry id. Lower is better, and entries without one follow in the order they came."""
    require_organiser(tournament, by)
    with changing(tournament):
        require_state(tournament, BEFORE_START, "change the seeding")
        entries = {entry.pk: entry for entry in tournament.entries.all()}
        if unknown := sorted(seeds.keys() - entries.keys()):
            raise RefusedError(f"This tournament has no entry {unknown[0]}.")
        for pk, seed in seeds.items():
            entries[pk].seed = seed
        Entry.objects.bulk_update([entries[pk] for pk in seeds], ["seed"], batch_size=200)
        tournament.seeding = Seeding.HAND
