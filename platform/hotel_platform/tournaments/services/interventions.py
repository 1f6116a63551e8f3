"""Withdrawals, disqualifications, and retrying or settling a match that could not be played."""

from collections.abc import Sequence

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Bot
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.jobs.models import JobState
from hotel_platform.jobs.services import lifecycle as jobs
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, Entry, State, Tournament
from hotel_platform.tournaments.permissions import require_organiser, require_state
from hotel_platform.tournaments.selectors.history import load_with_new_results
from hotel_platform.tournaments.selectors.stuck import StuckMatch, get_stuck_match
from hotel_platform.tournaments.services.locking import lock_for_update
from hotel_platform.tournaments.services.rounds import save_history
from hotel_scoring.tournaments import ExitKind, Finished, Settlement


def withdraw(entry: Entry, reason: str, *, by: Visitor) -> None:
    """For the bot's owner or the organiser. Before the start, the entry is deleted."""
    if not (entry.tournament.is_run_by(by) or Bot.objects.owned_by(by).filter(pk=entry.bot_id).exists()):
        raise ForbiddenError("Only its owner or the organiser can withdraw a bot.")
    remove_entry(entry, reason)


def remove_entry(entry: Entry, reason: str) -> None:
    tournament = entry.tournament
    with lock_for_update(tournament):
        if tournament.state in BEFORE_START:
            Entry.objects.filter(pk=entry.pk).delete()
            return
        if tournament.public_state not in IN_PROGRESS:
            raise ConflictError("The tournament is over, so nobody can withdraw.")
        history, entrant = load_with_new_results(tournament), _get_entrant_index(entry)
        # If it changes nothing it still succeeds, since an error would leak held results.
        if entrant not in {each.entrant for each in history.exits} and history.due() != Finished():
            save_history(tournament, history.with_exit(entrant, ExitKind.WITHDRAWN, reason))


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


def settle_table(
    tournament: Tournament, number: int, table: int, ranks: Sequence[int], reason: str, *, by: Visitor
) -> None:
    """`ranks` lists the table's entrants in seed order. The reason is public."""
    require_organiser(tournament, by)
    with lock_for_update(tournament):
        _require_stuck(tournament, number, table)
        history = load_with_new_results(tournament)
        save_history(tournament, history.with_settlement(number, table, Settlement(tuple(ranks), reason)))
