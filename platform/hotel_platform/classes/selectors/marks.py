"""Each student's row for a sealed season. It depends on nothing that a student can still change."""

import math
from collections import defaultdict

from django.db.models import Prefetch

from hotel_platform.bots.models import Version, VersionStatus
from hotel_platform.classes.models import Classroom, SealedMember, SealedSource, SealedWork, Stage
from hotel_platform.classes.selectors.places import Bans
from hotel_platform.classes.selectors.rows import Person, Progress, Status, check_faults, set_class_ranks
from hotel_platform.core.audit import format_time
from hotel_platform.ladders.models import Revision, SealedEntry, Season, Standing

_ERASED = "A student has left the class or deleted their account, and their row is erased."
_NO_MARK_YET = "There is no mark until the final run has finished."


def get_sealed_progress(classroom: Classroom, season: Season, revision: Revision | None) -> list[Progress]:
    """`revision` is None until the season closes. The number of queries does not depend on the class."""
    sources = SealedSource.objects.select_related("version__bot", "version__package").order_by("version")
    works = SealedWork.objects.select_related("version__bot").prefetch_related(Prefetch("sources", sources))
    sealed = classroom.sealed_members.filter(season=season).select_related("season").order_by("number")
    records = list(sealed.prefetch_related(Prefetch("works", works.order_by("pk"))))
    members = {member.user_id: member for member in classroom.members.with_users()}
    reader = _RecordReader(season, revision, records)
    rows = [Progress(Person.from_record(each), members.get(each.user_id or 0)) for each in records]
    for record, row in zip(records, rows, strict=True):
        reader.fill(row, record)
    set_class_ranks(rows)
    # An erased student keeps their place, so that nobody else's moves.
    return [
        Progress(row.person, None, Stage.ERASED, _ERASED) if record.user_id is None else row
        for record, row in zip(records, rows, strict=True)
    ]


class _RecordReader:
    def __init__(self, season: Season, revision: Revision | None, records: list[SealedMember]) -> None:
        self._is_closed, self._number = revision is not None, revision.number if revision else 1
        self._standings = {
            row["version_id"]: Standing(season=season, **row)
            for row in (revision.rows if revision else [])
            if row["rank"]
        }
        self._bans = Bans(season)
        if revision:
            self._bans.disqualified |= {int(pk): reason for pk, reason in revision.disqualified.items()}
        self._usernames = {record.user_id: record.username for record in records}
        counting = season.sealed_entries.counting(self._number)
        self._entries = {entry.pk: entry for entry in counting.for_display().order_by("pk")}
        self._entries_by_user = defaultdict(list)
        for entry in self._entries.values():
            for person in entry.people.all():
                self._entries_by_user[person.pk].append(entry)
        # A late extension changes nothing until its entry counts, and never if it admits none.
        late = season.extensions.filter(is_late=True).exclude(entries__first_revision__lte=self._number)
        self._later_extensions = set(late.values_list("pk", flat=True))
        self._notes: dict[int, str] = {}
        if not (revision and season.revisions.filter(number__gt=revision.number).exists()):
            for user in season.sealed_entries.awaiting_rating().values_list("people", flat=True):
                self._notes[user] = "A late entry is waiting to be rated."
            for user, deadline in season.extensions.filter(has_ended=False).values_list("people", "deadline"):
                self._notes[user] = f"An extension runs until {format_time(deadline)}."

    def fill(self, row: Progress, record: SealedMember) -> None:
        if record.user_id is None:
            kept = [self._entries[pk] for pk in record.erased_entries if pk in self._entries]
            row.standing = self._get_standing(min(kept, key=self._get_rank)) if kept else None
            return
        work = next(
            each
            for each in reversed(list(record.works.all()))
            if each.first_revision <= self._number and each.extension_id not in self._later_extensions
        )
        row.stage, row.why, row.uploads = Stage(work.stage), work.why, work.uploads
        row.version, row.uploaded_at, row.kept_until = work.version, work.uploaded_at, record.kept_until
        row.sources = {source.version: source.status for source in work.sources.all()}
        if not record.has_joined:
            return
        if entries := self._entries_by_user[record.user_id]:
            self._describe_entries(row, record, entries, work)
        elif row.is_working:  # Their entry was still being built, and then found no room.
            row.stage, row.why = Stage.DISPLACED, "Another bot of one of its authors had taken its place."
        row.why = f"{row.why} {self._notes.get(record.user_id, '')}".strip()

    def _describe_entries(
        self, row: Progress, record: SealedMember, entries: list[SealedEntry], work: SealedWork
    ) -> None:
        def sort_key(entry: SealedEntry) -> tuple[float, bool, bool]:
            is_working = self._get_status(entry, work).stage is Stage.WORKING
            return self._get_rank(entry), not is_working, entry.version is None

        best = min(entries, key=sort_key)
        row.stage, row.why = self._get_status(best, work)
        row.standing = self._get_standing(best)
        others = [person for person in best.people.all() if person.pk != record.user_id]
        row.teammates = sorted(self._usernames.get(person.pk, person.username) for person in others)
        if best.version:
            row.version, row.uploaded_at = best.version, best.uploaded_at
        for entry in entries:
            if entry.version in row.sources:
                row.sources[entry.version] = VersionStatus.READY

    def _get_standing(self, entry: SealedEntry) -> Standing | None:
        return self._standings.get(entry.version_id)

    def _get_rank(self, entry: SealedEntry) -> float:
        standing = self._get_standing(entry)
        return standing.rank if standing and standing.rank else math.inf

    def _get_status(self, entry: SealedEntry, work: SealedWork) -> Status:
        if standing := self._get_standing(entry):
            return check_faults(standing)
        if entry.version:
            return self._bans.explain_ruling(entry.version) or self._explain_unranked(entry.version, work)
        if entry.is_pending:
            return Status(Stage.BUILDING, "An upload that came in time is being built and tested.")
        return Status(Stage.FAILED, "No upload that came in time passed its trial game.")

    def _explain_unranked(self, version: Version, work: SealedWork) -> Status:
        if not self._is_closed:
            return self._bans.explain_bench(version) or Status(Stage.WORKING, _NO_MARK_YET)
        # Today's benches say nothing about a season that has closed.
        return Status(Stage.BENCHED, f"It was kept out of the final run. {work.why}".strip())
