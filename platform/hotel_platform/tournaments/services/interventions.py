"""Withdrawals, disqualifications, and retrying or settling a match that could not be played."""

from collections.abc import Sequence

from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.jobs.models import JobState
from hotel_platform.jobs.services import lifecycle as jobs
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, Entry, State, Tournament
from hotel_platform.tournaments.permissions import require_organiser, require_state
from hotel_platform.tournaments.selectors.history import load_with_new_results
from hotel_platform.tournaments.selectors.stuck import StuckMatch, get_stuck_match
from hotel_platform.tournaments.services.locking import lock_for_update
from hotel_platform.tournaments.services.notices import notify_of_rulings
from hotel_platform.tournaments.services.rounds import save_history
from hotel_platform.tournaments.services.sealing import lock_and_catch_up, record_for_entry
from hotel_scoring.tournaments import ExitKind, Finished, Settlement, Stage


def withdraw(entry: Entry, reason: str, *, by: Visitor) -> None:
    """For the bot's owner or the organiser. Before the start, the entry is deleted."""
    tournament = entry.tournament
    with lock_and_catch_up(tournament):
        if not tournament.is_run_by(by):
            if not Bot.objects.owned_by(by).filter(pk=entry.bot_id).exists():
                raise ForbiddenError("Only its owner or the organiser can withdraw a bot.")
            if not tournament.entries.authored_by(by).filter(pk=entry.pk).exists():
                raise ForbiddenError(
                    f"You were not an author of {entry} at the deadline, so you cannot withdraw it."
                )
        _remove(entry, reason, by)


def remove_entry(entry: Entry, reason: str) -> None:
    with lock_and_catch_up(entry.tournament):
        _remove(entry, reason, None)


def _remove(entry: Entry, reason: str, by: Visitor | None) -> None:
    tournament, row = entry.tournament, Entry.objects.filter(pk=entry.pk)
    if tournament.state in BEFORE_START:
        is_new = bool(row.delete()[0])
    elif tournament.public_state in IN_PROGRESS:
        _record_exit(entry, reason)
        is_new = bool(row.filter(withdrawn_at=None).update(withdrawn_at=timezone.now()))
    else:
        raise ConflictError("The tournament is over, so nobody can withdraw.")
    # After the deadline an author's withdrawal changes the sealed field, so the trail has it too.
    if is_new and (
        tournament.state not in (State.DRAFT, State.REGISTRATION) or (by and tournament.is_run_by(by))
    ):
        summary = f"Withdrew {entry}: {reason}" if reason else f"Withdrew {entry}."
        record_for_entry(by, "tournament.withdraw", summary, entry)


def _record_exit(entry: Entry, reason: str) -> None:
    tournament = entry.tournament
    history, entrant = load_with_new_results(tournament), _get_entrant_index(entry)
    if entrant in {each.entrant for each in history.exits}:
        return  # An error could leak a disqualification in a held round.
    is_held = tournament.is_round_held(tournament.paired)
    if not is_held and history.due() == Finished():
        raise ConflictError("The tournament is over, so nobody can withdraw.")
    history = history.with_exit(entrant, ExitKind.WITHDRAWN, reason, is_held=is_held)
    save_history(tournament, history)
    if tournament.state == State.FINISHED and history.due() != Finished():
        tournament.state = State.RUNNING  # The forfeit has left the others at its table tied.


def disqualify(entry: Entry, reason: str, *, by: Visitor) -> None:
    """This is also allowed after the end. The reason is public."""
    tournament = entry.tournament
    require_organiser(tournament, by)
    if not reason.strip():
        raise RefusedError("A disqualification needs a reason, which everyone will see.")
    with lock_for_update(tournament):
        require_state(tournament, [*IN_PROGRESS, State.FINISHED], "disqualify an entrant")
        history, entrant = load_with_new_results(tournament), _get_entrant_index(entry)
        if entrant in {each.entrant for each in history.exits}:
            raise ConflictError(f"{entry} has left already.")
        save_history(tournament, history.with_exit(entrant, ExitKind.DISQUALIFIED, reason))
        record_for_entry(by, "tournament.disqualify", f"Disqualified {entry}: {reason}", entry)
        notify_of_rulings(tournament)


def _get_entrant_index(entry: Entry) -> int:
    seed = Entry.objects.filter(pk=entry.pk).values_list("seed", flat=True).first()
    if seed is None:
        raise ConflictError(f"{entry} had no working version at the deadline, and does not play.")
    return seed - 1


def _require_stuck(tournament: Tournament, number: int, table: int) -> StuckMatch:
    if stuck := get_stuck_match(tournament, number, table):
        return stuck
    raise ConflictError(f"Round {number}, table {table + 1} has no stuck match.")


def retry_match(tournament: Tournament, number: int, table: int, *, by: Visitor) -> None:
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        stuck = _require_stuck(tournament, number, table)
        if not stuck.can_retry:
            raise ConflictError(stuck.reason)
        if stuck.fixture.match.job.state == JobState.ABANDONED:
            jobs.retry(stuck.fixture.match.job)
        else:
            stuck.fixture.delete()  # A cancelled job cannot be restarted, so the table gets a new match.
            tournament.has_work = True
        summary = f"Retried the match of round {number}, table {table + 1}."
        audit.record(by, "tournament.retry", summary, event=tournament)


class SeedingDecidesError(ConflictError):
    """Equal ranks were given for a table that cannot be drawn."""


def settle_table(
    tournament: Tournament,
    number: int,
    table: int,
    ranks: Sequence[int],
    reason: str,
    *,
    may_use_seeding: bool = True,
    by: Visitor,
) -> None:
    """`ranks` lists the table's entrants in seed order. The reason is public."""
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        _require_stuck(tournament, number, table)
        history = load_with_new_results(tournament)
        settled = history.with_settlement(number, table, Settlement(tuple(ranks), reason))
        pairing = history.rounds[number - 1].tables[table]
        seated = pairing.entrants
        if not may_use_seeding and pairing.stage is not Stage.LEAGUE and len(set(ranks)) < len(ranks):
            order = ", then ".join(
                f"{history.entrants[e].name} (seed {e + 1})"
                for _, e in sorted(zip(ranks, seated, strict=True))
            )
            raise SeedingDecidesError(f"A knock-out has no draws, so the seeding would decide: {order}.")
        save_history(tournament, settled)
        places = ", ".join(
            f"{history.entrants[e].name} {rank}" for e, rank in zip(seated, ranks, strict=True)
        )
        summary = f"Settled round {number}, table {table + 1}, with the ranks {places}: {reason}"
        audit.record(by, "tournament.settle", summary, event=tournament)
        notify_of_rulings(tournament)
