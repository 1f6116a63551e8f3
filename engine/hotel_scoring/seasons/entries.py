"""Checks a season's record against itself: who entered in time, and who may sit at a table."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from hotel_scoring.podium import get_budget
from hotel_scoring.seasons.archive import REFERENCE_BOT, Entry, Match, PodiumRun, Season


def check_record(season: Season) -> Iterator[str]:
    listed = {
        "version": [version.id for version in season.versions],
        "extension": [extension.id for extension in season.extensions],
        "match": [*season.final_run, *(match for entry in season.entries for match in entry.matches)],
        "the entry of version": [entry.version for entry in season.entries if entry.first_revision == 1],
        "the late entry of revision": [e.first_revision for e in season.entries if e.first_revision > 1],
    }
    for kind, ids in listed.items():
        yield from (f"{kind} {each} is listed twice." for each, count in Counter(ids).items() if count > 1)
    reference = season.versions_by_id.get(season.reference)
    if reference is None or reference.house != REFERENCE_BOT:
        yield f"the reference is {season.quote(season.reference)}, which is not house:{REFERENCE_BOT}."
    for extension in season.extensions:
        if extension.deadline <= season.deadline:
            yield f"extension {extension.id} does not end after the deadline."
    for entry in season.entries:
        yield from (f"{season.quote(entry.version)} {problem}" for problem in _check_entry(season, entry))
    yield from _check_replacements(season)
    if season.podium_run:
        yield from _check_podium_run(season, season.podium_run)


def _check_podium_run(season: Season, run: PodiumRun) -> Iterator[str]:
    matches = [match for played in run.rounds for match in played]
    if len(set(matches) & set(season.final_run)) < len(matches):
        yield "the podium run lists a match twice, or one that is not in the final run."
    if len(matches) > run.budget:
        yield f"the podium run has {len(matches)} matches, and a budget of {run.budget}."
    # Versions may have left the field since the budget was set, so only an upper bound is known.
    if run.budget > get_budget(len(season.versions), season.matches_per_version, season.seats, run.share):
        yield f"the podium run's budget of {run.budget} is more than its share of {run.share:g} allows."


def _check_entry(season: Season, entry: Entry) -> Iterator[str]:
    version = season.versions_by_id.get(entry.version)
    if version is None or version.house:
        yield "is entered, but is not listed as an author's version."
    if entry.uploaded_at > (deadline := season.deadline_of(entry)):
        yield f"was uploaded at {entry.uploaded_at}, after its deadline of {deadline}."
    extension = season.extensions_by_id.get(entry.extension or 0)
    if entry.extension and not (extension and set(entry.people) <= set(extension.people)):
        yield f"is entered under extension {entry.extension}, which was not granted to its authors."
    is_late = extension is not None and extension.is_late
    if entry.first_revision == 1:
        if is_late or entry.matches:
            yield "is in the final run's field, but has the extension or the matches of a late entry."
    elif not is_late:
        yield "is a late entry without a late extension."
    elif entry.version in season.disqualified_at_close and not any(
        ruling.version == entry.version and ruling.lifted_at for ruling in season.rulings
    ):
        yield "is a late entry, but was disqualified at the close."
    if entry.first_revision > season.revisions:
        yield f"counts from revision {entry.first_revision}, which is missing."


def _check_replacements(season: Season) -> Iterator[str]:
    """Only a late entry of the same bot or authors ends an entry, and a bot has one entry at a time."""
    late = {entry.first_revision: entry for entry in season.entries if entry.first_revision > 1}
    bots = {version.id: version.bot for version in season.versions}
    by_bot: defaultdict[int | None, list[Entry]] = defaultdict(list)
    for entry in sorted(season.entries, key=lambda entry: entry.first_revision):
        bot, name = bots.get(entry.version), season.quote(entry.version)
        if (earlier := by_bot[bot]) and earlier[-1].counts_in(entry.first_revision):
            yield f"{name} counts together with another entry of the same bot."
        earlier.append(entry)
        if entry.last_revision:
            successor = late.get(entry.last_revision + 1)
            if not (
                successor
                and successor.first_revision > entry.first_revision
                and (bots.get(successor.version) == bot or set(successor.people) & set(entry.people))
            ):
                yield f"{name} is replaced, but by no late entry of its authors."


def check_table(season: Season, match: Match, late: Entry | None) -> Iterator[str]:
    """Check who played a match of the final run, or one of the entry `late`."""
    if late and late.version not in match.versions:
        yield f"it is a match of {season.quote(late.version)}, which does not play in it."
    if not late and match.created_at > season.closed_at:
        yield "it was made after the season closed."
    authors: dict[int, int] = {}
    for version in match.versions:
        name = season.quote(version)
        entry = late if late and late.version == version else season.sealed.get(version)
        if entry is None:
            # Release 0.1.0 let an author withdraw during the final run, which left no entry to infer.
            has_withdrawn = version in season.benched or version in season.disqualified_at_close
            if not (season.versions_by_id[version].house or (season.is_reconstructed and has_withdrawn)):
                yield f"{name} is neither a sealed version nor a house bot."
            continue
        if match.created_at < season.deadline_of(entry):
            yield f"it was made before the deadline of {name}."
        for teammate in sorted({authors[person] for person in entry.people if person in authors}):
            yield f"{season.quote(teammate)} and {name} share an author, so they must not meet."
        authors |= dict.fromkeys(entry.people, version)
