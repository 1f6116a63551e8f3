"""Giving one entrant a later deadline."""

from datetime import datetime, timedelta
from typing import Final

from django.shortcuts import get_object_or_404
from django.utils import timezone

from hotel_platform.accounts.models import Visitor
from hotel_platform.core.audit import format_time
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.tournaments.models import BEFORE_START, Entry
from hotel_platform.tournaments.permissions import require_organiser, require_state
from hotel_platform.tournaments.services.sealing import catch_up, lock_and_catch_up, record_for_entry

_LONGEST: Final = timedelta(days=366)


def grant_extension(entry: Entry, until: datetime, *, by: Visitor) -> None:
    """A time in the past admits what had been uploaded by then. The teammates stay those of the deadline."""
    tournament = entry.tournament
    require_organiser(tournament, by)
    with lock_and_catch_up(tournament):
        require_state(tournament, BEFORE_START, "give an extension")
        entry = get_object_or_404(tournament.entries, pk=entry.pk)
        if until == entry.extended_until:
            return
        deadline = entry.sealed_at or tournament.deadline
        if entry.bot.house:
            raise RefusedError("A house bot has no uploads, so it needs no extension.")
        if deadline is None:
            raise ConflictError("There is no deadline to extend. Set one first.")
        if not deadline < until < max(deadline, timezone.now()) + _LONGEST:
            raise RefusedError(
                f"An extension must end after the deadline of {entry}, {format_time(deadline)}, "
                "and within a year."
            )
        entry.extended_until = until
        entry.save(update_fields=["extended_until"])
        summary = f"Gave {entry} an extension until {format_time(until)}."
        record_for_entry(by, "tournament.extend", summary, entry)
        catch_up(tournament)


def revoke_extension(entry: Entry, *, by: Visitor) -> None:
    """The entry then plays the version that the deadline took."""
    tournament = entry.tournament
    require_organiser(tournament, by)
    with lock_and_catch_up(tournament):
        require_state(tournament, BEFORE_START, "revoke an extension")
        entry = get_object_or_404(tournament.entries, pk=entry.pk)
        if entry.extended_until is None:
            return
        if entry.is_final:
            raise ConflictError(f"The extension of {entry} has ended, and its version is sealed.")
        entry.extended_until = None
        entry.save(update_fields=["extended_until"])
        record_for_entry(by, "tournament.revoke_extension", f"Revoked the extension of {entry}.", entry)
