"""Seeding the entrants at the start."""

import secrets
from collections import Counter
from collections.abc import Sequence
from math import inf

import msgspec

from hotel_platform.core.errors import ConflictError
from hotel_platform.tournaments.models import Entry, Seeding, Tournament
from hotel_platform.tournaments.permissions import require_usable_ladder
from hotel_scoring import tournaments as rules
from hotel_scoring.tournaments.plan import RULES_VERSION


def seed_entrants(tournament: Tournament) -> None:
    """Fix the rules, `field`, `lot` and each entry's seed, and stop waiting for builds. It needs the lock."""
    entries = list(
        tournament.entries.select_related("bot", "version").prefetch_related("people").order_by("pk")
    )
    playing = [entry for entry in entries if entry.version]
    if len(playing) < 2:
        raise ConflictError(
            f"A tournament needs two entrants with a working version, and this one has {len(playing)}."
        )
    tournament.rules_version = RULES_VERSION  # A draft may be older than this release.
    tournament.plan.check_size(len(playing))
    require_usable_ladder(tournament, tournament.organisers)
    by_entrant = dict(zip(_build_entrants(playing), playing, strict=True))
    if tournament.seeding == Seeding.LOT:
        tournament.lot = secrets.token_hex(16)
        field = rules.draw_lot(by_entrant, tournament.lot)
    else:
        ranks = _get_ranks(tournament, playing)
        field = tuple(sorted(by_entrant, key=lambda entrant: ranks.get(by_entrant[entrant].bot_id) or inf))
    for entry in entries:
        entry.seed = entry.building = None
    for number, entrant in enumerate(field, 1):
        by_entrant[entrant].seed = number
    Entry.objects.bulk_update(entries, ["seed", "building"], batch_size=200)
    tournament.field = msgspec.to_builtins(field)


def _get_ranks(tournament: Tournament, entries: Sequence[Entry]) -> dict[int, int | None]:
    """Maps each bot's id to its rank on the ladder, or to the seed that was set by hand."""
    if tournament.seeding == Seeding.LADDER and tournament.ladder:
        return dict(
            tournament.ladder.latest_season().standings.leaderboard().values_list("version__bot", "rank")
        )
    return {entry.bot_id: entry.seed for entry in entries}


def _build_entrants(entries: Sequence[Entry]) -> list[rules.Entrant]:
    name_counts = Counter(entry.bot.name for entry in entries)
    return [
        rules.Entrant(
            name=entry.bot.name if name_counts[entry.bot.name] == 1 else f"{entry.bot.name} #{entry.bot_id}",
            owner=owner,
            version=entry.version.package_id or f"revision {entry.version.number}",
        )
        for entry, owner in zip(entries, _label_owners(entries), strict=True)
        if entry.version
    ]


def _label_owners(entries: Sequence[Entry]) -> list[str | None]:
    """Bots that shared a team or a person at the deadline get one label: a number, as names get erased."""
    labels = list(range(len(entries)))
    first: dict[tuple[str, int], int] = {}
    for index, entry in enumerate(entries):
        teams = [("team", entry.bot.team_id)] if entry.bot.team_id else []
        for key in (*teams, *(("user", person.pk) for person in entry.people.all())):
            target, merged = labels[first.setdefault(key, index)], labels[index]
            if target != merged:
                labels = [target if label == merged else label for label in labels]
    return [None if e.bot.house else f"owner {label + 1}" for e, label in zip(entries, labels, strict=True)]
