"""A closed season's archive, which `hotel verify` checks. It is public, so it numbers people."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count, groupby

from django.db.models import Q
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import Ruling, Season
from hotel_platform.matches.models import Entrant, Game, Match
from hotel_platform.matches.selectors import load_replay
from hotel_scoring.archives.proofs import MatchProof
from hotel_scoring.seasons import archive


class ArchivePrunedError(RefusedError):
    status = 410


def count_archived_games(season: Season) -> int:
    if not season.is_closed:
        return 0
    late = season.sealed_entries.exclude(contest=None).values_list("contest", flat=True)
    return Game.objects.filter(match__contest__in=[season.final_contest_id, *late]).count()


def archive_response(season: Season) -> StreamingHttpResponse:
    """Stream the archive as of the latest revision, with one replay in memory at a time."""
    if not season.is_closed:
        raise ConflictError(f"The archive of season {season.number} is available once the season has closed.")
    record = _RecordReader(season)
    if Game.objects.filter(match__contest__in=record.contest_ids, decisions=b"").exists():
        raise ArchivePrunedError(
            f"Season {season.number} has no archive, because replays of its final run or of a late entry "
            "were removed to save space. Its results are kept."
        )
    manifest = record.read()
    match_ids = [*manifest.final_run, *(match for entry in manifest.entries for match in entry.matches)]
    revisions = (_read_revision(season, number) for number in range(1, manifest.revisions + 1))
    filename = f"{season.ladder.slug}-season-{season.number}.zip"
    return StreamingHttpResponse(
        archive.archive_chunks(manifest, revisions, _iter_matches(season, match_ids)),
        content_type="application/zip",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


class _RecordReader:
    """Leaves out whatever is newer than the revision that it starts from, so it needs no lock."""

    def __init__(self, season: Season) -> None:
        assert season.closed_at is not None
        assert season.final_contest_id is not None
        self._season, self._closed_at = season, season.closed_at
        self._revised_at: dict[int, datetime] = dict(season.revisions.values_list("number", "created_at"))
        self._latest = max(self._revised_at)
        counted = season.sealed_entries.filter(first_revision__lte=self._latest).exclude(version=None)
        self._entries = list(counted.order_by("pk").prefetch_related("people"))
        self._person_numbers: defaultdict[int, int] = defaultdict(count(1).__next__)
        self.contest_ids = [season.final_contest_id, *filter(None, (e.contest_id for e in self._entries))]

    def read(self) -> archive.Season:
        season, game = self._season, self._season.game
        assert season.deadline is not None
        assert season.final_matches is not None
        entries, rulings = tuple(self._iter_entries()), tuple(self._iter_rulings())
        final_run = _get_match_ids(season.final_contest_id, self._closed_at)
        played = Entrant.objects.filter(
            match__contest=season.final_contest_id, match__job__finished_at__lte=self._closed_at
        ).exclude(rank=None)
        field = {*played.order_by().values_list("version", flat=True).distinct()}
        field |= {entry.version for entry in entries if entry.first_revision == 1}
        ranked = {row.version for row in _read_revision(season, 1).rows}
        disqualified = {each.version for each in rulings if each.is_in_force(self._closed_at)}
        references = Version.objects.filter(bot__house=archive.REFERENCE_BOT, created_at__lte=self._closed_at)
        reference = references.latest("pk").pk
        named = {reference, *field, *(each.version for each in entries), *(each.version for each in rulings)}
        return archive.Season(
            format=archive.ARCHIVE_FORMAT,
            title=str(season),
            is_reconstructed=season.is_reconstructed,
            ruleset=game.ruleset.data,
            seats=game.seats,
            deals=game.deals,
            limits=game.limits,
            matches_per_version=season.final_matches,
            deadline=season.deadline,
            closed_at=self._closed_at,
            reference=reference,
            versions=_read_versions(filter(None, named)),
            entries=entries,
            extensions=tuple(self._iter_extensions()),
            rulings=rulings,
            benched=tuple(sorted(field - ranked - disqualified)),
            final_run=final_run,
            revisions=self._latest,
            podium_run=self._read_podium_run(),
        )

    def _read_podium_run(self) -> archive.PodiumRun | None:
        season = self._season
        if season.podium is None or season.podium_budget is None:
            return None
        rows = season.podium_tables.order_by("round", "match").values_list("round", "match")
        rounds = tuple(tuple(match for _, match in played) for _, played in groupby(rows, lambda row: row[0]))
        return archive.PodiumRun(
            season.podium_share, season.podium_budget, rounds, season.podium["certainty"]
        )

    def _iter_entries(self) -> Iterator[archive.Entry]:
        for entry in self._entries:
            assert entry.version_id is not None
            assert entry.uploaded_at is not None
            assert entry.first_revision is not None
            is_replaced = entry.last_revision is not None and entry.last_revision < self._latest
            yield archive.Entry(
                version=entry.version_id,
                people=self._number(entry.people.all()),
                uploaded_at=entry.uploaded_at,
                is_kept=entry.is_kept,
                extension=entry.extension_id,
                first_revision=entry.first_revision,
                last_revision=entry.last_revision if is_replaced else None,
                matches=_get_match_ids(entry.contest_id, self._revised_at[entry.first_revision]),
            )

    def _iter_extensions(self) -> Iterator[archive.Extension]:
        for each in self._season.extensions.order_by("pk").prefetch_related("people"):
            people = self._number(each.people.all())
            yield archive.Extension(each.pk, people, each.deadline, each.is_late, each.created_at)

    def _iter_rulings(self) -> Iterator[archive.Ruling]:
        """The season's own, and the disqualifications that it inherited from earlier seasons."""
        season, until = self._season, self._revised_at[self._latest]
        inherited = Ruling.objects.in_force(season).exclude(version=None)
        rulings = Ruling.objects.filter(Q(season=season) | Q(pk__in=inherited), created_at__lte=until)
        for each in rulings.order_by("pk"):
            lifted_at = each.lifted_at
            if lifted_at and lifted_at > until and each.created_at > self._closed_at:
                lifted_at = None
            yield archive.Ruling(each.match_id, each.version_id, each.reason, each.created_at, lifted_at)

    def _number(self, people: Iterable[User]) -> tuple[int, ...]:
        return tuple(sorted(self._person_numbers[pk] for pk in sorted(person.pk for person in people)))


def _get_match_ids(contest_id: int | None, rated_at: datetime) -> tuple[int, ...]:
    """An abandoned match that an operator retried after the rating was not part of it."""
    if contest_id is None:
        return ()
    matches = Match.objects.done().filter(contest=contest_id, job__finished_at__lte=rated_at)
    return tuple(matches.order_by("pk").values_list("pk", flat=True))


def _read_versions(ids: Iterable[int]) -> tuple[archive.Version, ...]:
    return tuple(
        archive.Version(each.pk, each.bot_id, str(each), each.bot.house or None, each.package_id)
        for each in Version.objects.filter(pk__in=list(ids)).select_related("bot").order_by("pk")
    )


def _read_revision(season: Season, number: int) -> archive.Revision:
    revision = season.revisions.get(number=number)
    rows = tuple(archive.Row(version=row.pop("version_id"), **row) for row in revision.rows)
    return archive.Revision(revision.reason, revision.created_at, rows)


def _iter_matches(season: Season, ids: Iterable[int]) -> Iterator[tuple[int, archive.Match, MatchProof]]:
    ruleset = season.game.ruleset
    for match_id in ids:
        match = Match.objects.for_display().get(pk=match_id)
        if match.ruleset_id == ruleset.pk:
            match.ruleset = ruleset  # Share one instance, so that the ruleset is parsed only once.
        entrants = match.entrants.all()
        versions = tuple(entrant.version_id for entrant in entrants)
        points = tuple(tuple(entrant.deal_points) for entrant in entrants)
        luck = tuple(tuple(entrant.deal_luck) for entrant in entrants if entrant.deal_luck)
        stated = archive.Match(match.created_at, versions, points, match.luck_model if luck else None, luck)
        # Fetch all rows now: a cursor left open during a slow download would block SQLite's writers.
        games = list(match.games.order_by("deal", "sitting"))
        replays = ((game.sitting, game.deal, load_replay(game)) for game in games)
        proof = MatchProof(match.commitment, match.secret_seeds, replays)
        yield match_id, stated, proof
