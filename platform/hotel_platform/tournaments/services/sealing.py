"""Storing what a deadline decides. A function here needs the tournament's lock, unless it takes it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Final

from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.deadlines import get_end_of_upload_wait, record_missed_upload
from hotel_platform.bots.models import Upload, Version
from hotel_platform.core import audit
from hotel_platform.jobs.models import UNFINISHED
from hotel_platform.tournaments.models import IN_PROGRESS, Entry, State, Tournament
from hotel_platform.tournaments.selectors.receipts import choose_entry_versions, find_late_versions
from hotel_platform.tournaments.services.locking import ConcurrentChangeError, lock_for_update, sync_contest

_LOCK_AHEAD: Final = timedelta(seconds=10)
_UNSEALED: Final = (State.DRAFT, State.REGISTRATION)


def find_due_for_sealing(moment: datetime) -> QuerySet[Tournament]:
    """Tournaments with an unsealed deadline or extension by this time, or an awaited build that has ended."""
    extended = Entry.objects.with_open_extension().filter(extended_until__lte=moment)
    built = Entry.objects.filter(building__isnull=False).exclude(building__job__state__in=UNFINISHED)
    return Tournament.objects.filter(
        Q(Q(closes_at__lte=moment) | Q(starts_at__lte=moment), state__in=_UNSEALED)
        | Q(state=State.CLOSED, pk__in=(extended | built).values("tournament"))
    )


def seal_overdue_deadlines(since: datetime | None = None) -> None:
    """Locking those whose deadline is imminent too makes each act come wholly before it or after it.

    With `since`, the tournaments that have had a deadline since then are also locked.
    """
    due = find_due_for_sealing(timezone.now() + _LOCK_AHEAD)
    if since:
        recent = Entry.objects.filter(sealed_at__gte=since).values("tournament")
        due |= Tournament.objects.filter(state=State.CLOSED, pk__in=recent)
    for tournament in due.order_by("pk"):
        with suppress(ConcurrentChangeError), lock_and_catch_up(tournament):  # It may have been deleted.
            pass


def count_delayed_upload(upload: Upload) -> None:
    """Choose the bot's version again wherever its entry was sealed after this upload arrived."""
    entries = Entry.objects.filter(bot=upload.version.bot_id, sealed_at__gte=upload.uploaded_at, kept=None)
    for tournament in Tournament.objects.filter(pk__in=entries.values("tournament")).order_by("pk"):
        with suppress(ConcurrentChangeError), lock_for_update(tournament):
            if tournament.state == State.CLOSED:
                own = entries.filter(tournament=tournament)
                _store_versions({entry: entry.sealed_at for entry in own if entry.sealed_at})
            elif tournament.state in IN_PROGRESS:
                record_missed_upload(upload, tournament)


@contextmanager
def lock_and_catch_up(tournament: Tournament) -> Iterator[None]:
    """Like `lock_for_update`, but first seals what is overdue, so that a late scheduler changes nothing."""
    with lock_for_update(tournament):
        catch_up(tournament)
        yield


def catch_up(tournament: Tournament) -> None:
    if tournament.state in _UNSEALED and tournament.deadline and tournament.deadline <= timezone.now():
        close_registration(tournament, by=None)
    if tournament.state == State.CLOSED:
        update_versions(tournament)


def close_registration(tournament: Tournament, by: Visitor | None) -> str:
    """Return a warning if this admits work that had missed an earlier deadline."""
    late, missed = find_late_versions(tournament), audit.format_time(tournament.discarded_deadline)
    deadline = min(filter(None, [tournament.deadline, timezone.now()]))
    Entry.people.through.objects.filter(entry__tournament=tournament).delete()
    if deadline == tournament.deadline:
        _await_uploads(tournament, deadline)
    _seal(tournament, deadline)
    summary = f"Closed registration, with the deadline {audit.format_time(deadline)}."
    admitted = f"This admitted work that had missed the deadline of {missed}:"
    if late:
        summary += f" {admitted} {list_versions(late)}."
    audit.record(by, "tournament.close", summary, event=tournament)
    return f"{admitted} {list_versions(late, authors=True)}." if late else ""


def reopen_registration(tournament: Tournament, by: Visitor | None) -> str:
    """Discard the deadline, and return a warning. The entries keep their people, for `restore_deadline`."""
    late, missed = find_late_versions(tournament), audit.format_time(tournament.closes_at)
    tournament.discarded_deadline, tournament.awaits_uploads_until = tournament.closes_at, None
    tournament.entries.update(version=None, building=None, uploaded_at=None, sealed_at=None)

    def describe(*, authors: bool) -> str:
        so_far = (
            f"So far that admits {list_versions(late, authors=authors)}." if late else "There are none yet."
        )
        return f"The deadline of {missed} is discarded, so later uploads count. {so_far}"

    audit.record(
        by, "tournament.reopen", f"Reopened registration. {describe(authors=False)}", event=tournament
    )
    return f"{describe(authors=True)} To undo this, restore the deadline instead of closing registration."


def restore_deadline(tournament: Tournament, deadline: datetime, by: Visitor | None) -> None:
    _seal(tournament, deadline)
    summary = f"Closed registration, and restored the deadline of {audit.format_time(deadline)}."
    audit.record(by, "tournament.restore_deadline", summary, event=tournament)


def list_versions(versions: Sequence[Version], *, authors: bool = False) -> str:
    return ", ".join(each.full_name if authors else str(each) for each in versions)


def _seal(tournament: Tournament, deadline: datetime) -> None:
    tournament.state, tournament.closes_at, tournament.discarded_deadline = State.CLOSED, deadline, None
    tournament.opens_at = min(tournament.opens_at or deadline, deadline)
    seal_entries(tournament.entries.all(), deadline)
    update_versions(tournament)
    sync_contest(tournament)


def seal_entries(entries: QuerySet[Entry], deadline: datetime) -> None:
    rows = entries.select_related("bot__team", "bot__current")
    authors = Entry.people.through
    authors.objects.bulk_create(
        authors(entry_id=entry.pk, user_id=person)
        for entry in rows.filter(people=None).prefetch_related("bot__team__memberships")
        for person in entry.bot.people
    )
    _store_versions(dict.fromkeys(rows, deadline))


def update_versions(tournament: Tournament) -> None:
    """Seal the extensions that have ended, and follow the builds of the uploads that came in time."""
    entries = tournament.entries.for_display()
    ended = list(entries.with_open_extension().filter(extended_until__lte=timezone.now()))
    deadlines = {entry: entry.sealed_at for entry in entries.exclude(building=None) if entry.sealed_at}
    _store_versions(deadlines | {entry: entry.extended_until for entry in ended if entry.extended_until})
    for entry in ended:
        _await_uploads(tournament, entry.extended_until)
        summary = f"Sealed {entry} at the end of its extension, {audit.format_time(entry.extended_until)}."
        record_for_entry(None, "tournament.end_extension", summary, entry)


def _await_uploads(tournament: Tournament, deadline: datetime | None) -> None:
    """Hold the start until the uploads that arrived by this deadline have had time to be stored."""
    if end := deadline and get_end_of_upload_wait(deadline):
        tournament.awaits_uploads_until = max(end, tournament.awaits_uploads_until or end)


def _store_versions(deadlines: Mapping[Entry, datetime]) -> None:
    for entry, choice in choose_entry_versions(deadlines).items():
        entry.version, entry.uploaded_at = choice.version, choice.uploaded_at
        entry.building, entry.sealed_at = next(iter(choice.building), None), deadlines[entry]
    Entry.objects.bulk_update(deadlines, ["version", "uploaded_at", "building", "sealed_at"], batch_size=200)


def record_for_entry(by: Visitor | None, action: str, summary: str, entry: Entry) -> None:
    owner: User | None = None if entry.bot.team_id else entry.bot.owner
    audit.record(by, action, summary, event=entry.tournament, user=owner)
