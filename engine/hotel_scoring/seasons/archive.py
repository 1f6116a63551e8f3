"""The layout of a season's archive (format 2), and the code that writes one.

Versions, bots, matches and extensions have the arena's ids. People are numbered within the archive.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Final

from msgspec import Meta, Struct

from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_scoring.archives.members import SEASON_MANIFEST, zip_chunks
from hotel_scoring.archives.proofs import MatchProof, iter_proof_members

ARCHIVE_FORMAT: Final = 2
REFERENCE_BOT: Final = "random"

# The fit takes the square of the versions in memory, and each revision is compared with every entry.
MAX_VERSIONS: Final = 5000
MAX_RECORDS: Final = 10_000
MAX_REVISIONS: Final = 1000
MAX_PEOPLE: Final = 1000

Time = Annotated[datetime, Meta(tz=True)]
Positive = Annotated[int, Meta(ge=1, lt=2**63 - 1)]
People = Annotated[tuple[Positive, ...], Meta(max_length=MAX_PEOPLE)]


class Version(Struct, frozen=True):
    id: Positive
    bot: Positive
    name: Annotated[str, Meta(max_length=200)]
    house: str | None
    """A house bot's key."""
    digest: str | None
    """The SHA-256 of its package. None for a house bot, and once the package has been erased."""

    @property
    def player(self) -> str:
        """Its name in replays. It has the id, because different authors may choose the same name."""
        return f"{self.name} (#{self.id})"


class Extension(Struct, frozen=True):
    id: Positive
    people: People
    deadline: Time
    is_late: bool
    granted_at: Time


class Entry(Struct, frozen=True):
    version: Positive
    people: People
    uploaded_at: Time
    is_kept: bool
    extension: Positive | None
    first_revision: Positive
    """1 if it was in the final run's field. Otherwise it is a late entry."""
    last_revision: Positive | None
    """Set if a late entry replaced it."""
    matches: tuple[Positive, ...]
    """A late entry's own matches."""

    def counts_in(self, revision: int) -> bool:
        return self.first_revision <= revision <= (self.last_revision or revision)


class Ruling(Struct, frozen=True):
    """It voids a `match` or disqualifies a `version`."""

    match: Positive | None
    version: Positive | None
    reason: str
    made_at: Time
    lifted_at: Time | None

    def is_in_force(self, time: datetime) -> bool:
        return self.made_at <= time and (self.lifted_at is None or time < self.lifted_at)


class PodiumRun(Struct, frozen=True):
    """The extra matches after the equal final run, and how sure the podium was at the close."""

    share: Annotated[float, Meta(ge=0, le=1000)]
    budget: Annotated[int, Meta(ge=0, lt=2**63 - 1)]
    rounds: tuple[tuple[Positive, ...], ...]
    """The ids of each round's matches. They are in `Season.final_run` too."""
    certainty: float


class Season(Struct, frozen=True, dict=True):
    format: int
    title: str
    is_reconstructed: bool
    """It froze before deadlines were recorded, so its deadline and entries are inferred."""
    ruleset: dict[str, Any]
    seats: Annotated[int, Meta(ge=MIN_SEATS, le=MAX_SEATS)]
    deals: Positive
    limits: dict[str, float]
    matches_per_version: Positive
    deadline: Time
    closed_at: Time
    reference: Positive
    """The version whose rating fixes the scale."""
    versions: Annotated[tuple[Version, ...], Meta(max_length=MAX_VERSIONS)]
    entries: Annotated[tuple[Entry, ...], Meta(max_length=MAX_RECORDS)]
    extensions: Annotated[tuple[Extension, ...], Meta(max_length=MAX_RECORDS)]
    rulings: Annotated[tuple[Ruling, ...], Meta(max_length=MAX_RECORDS)]
    benched: Annotated[tuple[Positive, ...], Meta(max_length=MAX_VERSIONS)]
    """The versions that were sealed or played, but had left the field by the close without a ruling."""
    final_run: tuple[Positive, ...]
    """The ids of its matches."""
    revisions: Annotated[int, Meta(ge=1, le=MAX_REVISIONS)]
    podium_run: PodiumRun | None = None
    """None if the season closed before there were podium runs."""

    @cached_property
    def versions_by_id(self) -> dict[int, Version]:
        return {version.id: version for version in self.versions}

    @cached_property
    def extensions_by_id(self) -> dict[int, Extension]:
        return {extension.id: extension for extension in self.extensions}

    @cached_property
    def sealed(self) -> dict[int, Entry]:
        """The entries of the final run, by version."""
        return {entry.version: entry for entry in self.entries if entry.first_revision == 1}

    @cached_property
    def void_matches(self) -> set[int]:
        return {each.match for each in self.rulings if each.match and each.is_in_force(self.closed_at)}

    @cached_property
    def disqualified_at_close(self) -> set[int]:
        return {each.version for each in self.rulings if each.version and each.is_in_force(self.closed_at)}

    def counts_in_final(self, match_id: int, versions: Iterable[int]) -> bool:
        """Whether no ruling had excluded this match of these versions at the close."""
        return match_id not in self.void_matches and self.disqualified_at_close.isdisjoint(versions)

    def deadline_of(self, entry: Entry) -> datetime:
        extension = self.extensions_by_id.get(entry.extension or 0)
        return extension.deadline if extension else self.deadline

    def quote(self, version: int) -> str:
        """Name a version in a message, with any control characters escaped."""
        known = self.versions_by_id.get(version)
        return repr(known.player) if known else f"the unlisted version {version}"


class Match(Struct, frozen=True):
    created_at: Time
    versions: tuple[Positive, ...]
    """In the order round the table."""
    points: tuple[tuple[float, ...], ...]
    """For each version and deal, the games won."""
    luck_model: str | None = None
    """The evaluator that measured its luck. None if plain points count, as they always do in format 1."""
    luck: tuple[tuple[float, ...], ...] = ()
    """As `points`, if it has a `luck_model`."""


class Row(Struct, frozen=True):
    version: Positive
    rank: Positive | None
    """None if the version is disqualified or replaced."""
    tied_with_next: bool
    rating: float
    low: float
    high: float
    provisional: bool
    matches: Annotated[int, Meta(ge=0, lt=2**63 - 1)]
    games: Positive
    win_rate: float
    mean_place: float
    fault_rate: float
    skill_score: float | None = None


class Revision(Struct, frozen=True):
    reason: str
    created_at: Time
    rows: Annotated[tuple[Row, ...], Meta(max_length=MAX_VERSIONS)]

    @property
    def leaderboard(self) -> list[Row]:
        return sorted((row for row in self.rows if row.rank), key=lambda row: row.rank or 0)


def revision_member(number: int) -> str:
    return f"standings/revision-{number}.json"


def match_folder(match_id: int) -> str:
    return f"matches/{match_id}"


def match_member(match_id: int) -> str:
    return f"{match_folder(match_id)}/match.json"


def archive_chunks(
    season: Season, revisions: Iterable[Revision], matches: Iterable[tuple[int, Match, MatchProof]]
) -> Iterator[bytes]:
    """Stream the archive. `revisions` are in order, and each match comes with its id. Both may be lazy."""

    def iter_members() -> Iterator[tuple[str, object]]:
        yield SEASON_MANIFEST, season
        for number, revision in enumerate(revisions, 1):
            yield revision_member(number), revision
        for match_id, match, proof in matches:
            yield match_member(match_id), match
            players = [season.versions_by_id[version].player for version in match.versions]
            yield from iter_proof_members(match_folder(match_id), players, proof)

    return zip_chunks(iter_members())
