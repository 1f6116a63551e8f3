"""What must hold after a drill. It is recomputed from the replays, as the API gives them."""

import io
from collections import Counter, defaultdict
from math import isclose

import msgspec

from hotel_engine import HotelError, replay_from_dict
from hotel_scoring.ratings import MatchResult, fit_ratings, rank
from hotel_scoring.scores import score_game, score_match
from hotel_scoring.seatings import seating, seed_commitment
from hotel_scoring.tournaments import verify_archive


class Job(msgspec.Struct):
    id: int
    kind: str
    state: str
    attempt: int
    last_error: str


class Tournament(msgspec.Struct):
    slug: str
    winners: list[str]
    archive: bytes


class Evidence(msgspec.Struct):
    faults: list[str]
    last_faulted_job: int
    jobs: list[Job]
    attempts: dict[str, int]
    """By outcome, as the metrics count them."""
    matches: list[dict]
    games: list[dict]
    """Each with its `replay`."""
    standings: list[dict]
    tournaments: list[Tournament]
    benched_or_failed: list[int]
    """The versions that are benched, or never became ready."""


def gather(cluster, organiser, faults, last_faulted_job):
    def tournament(slug):
        rows = organiser.every(f"tournaments/{slug}/standings/")
        winners = [row["name"] for row in rows if row["place"] == 1]
        return Tournament(slug, winners, organiser.http.get(f"tournaments/{slug}/archive/").content)

    attempts = "SELECT label, sum(count)::int FROM jobs_tally WHERE measure = 'attempts' GROUP BY label"
    benched_or_failed = (
        "SELECT id FROM bots_version WHERE benched_at IS NOT NULL OR NOT is_ready "
        "UNION SELECT version_id FROM ladders_bench"
    )
    return Evidence(
        faults,
        last_faulted_job,
        [Job(*row) for row in cluster.rows("SELECT id, kind, state, attempt, last_error FROM jobs_job")],
        dict(cluster.rows(attempts)),
        list(organiser.every("matches/")),
        [
            game | {"replay": organiser.http.get(f"games/{game['id']}/replay/").json()}
            for game in organiser.every("games/")
        ],
        list(organiser.every("ladders/main/standings/")),
        [tournament(slug) for slug in organiser.tournaments],
        [version for (version,) in cluster.rows(benched_or_failed)],
    )


def summary(evidence):
    played = [match for match in evidence.matches if match["status"] == "done"]
    uploaded = sum(any("eager" in each["name"] for each in match["entrants"]) for match in played)
    attempts = ", ".join(f"{number} {outcome}" for outcome, number in sorted(evidence.attempts.items()))
    return (
        f"{len(evidence.faults)} faults, {len(played)} matches ({uploaded} with an uploaded bot), "
        f"{len(evidence.games)} games, {len(evidence.tournaments)} tournaments. Attempts: {attempts}; "
        f"at most {max(job.attempt for job in evidence.jobs)} at one job."
    )


def problems(evidence):
    yield from _check_jobs(evidence)
    yield from (
        f"Version {version} is benched, or failed its build." for version in evidence.benched_or_failed
    )
    games, results = defaultdict(list), []
    for game in evidence.games:
        games[game["match"]].append(game)
    for match in evidence.matches:
        try:
            if match["status"] == "done":
                result = _replayed(match, games[match["id"]])
                results += [result] * (match["contest"]["kind"] == "ladder")
            elif games[match["id"]]:
                raise HotelError(f"It has games, and is {match['status']}.")
        except HotelError as error:
            yield f"Match {match['id']}: {error}"
    yield from _check_standings(evidence.standings, results)
    for tournament in evidence.tournaments:
        yield from _check_tournament(tournament)


def _check_jobs(evidence):
    for job in evidence.jobs:
        # The drill ends by pausing the ladder, which cancels what it has queued since the last fault.
        if job.state != "done" and not (job.state == "cancelled" and job.id > evidence.last_faulted_job):
            yield f"Job {job.id} ({job.kind}) is {job.state} after {job.attempt} attempts. {job.last_error}"
    done = Counter(job.kind for job in evidence.jobs if job.state == "done")
    if evidence.attempts.get("done") != done.total():
        yield f"{evidence.attempts.get('done')} results were accepted for {done.total()} jobs."
    if (listed := sum(match["status"] == "done" for match in evidence.matches)) != done["match"]:
        yield f"The API lists {listed} of {done['match']} results."
    if (claims := sum(job.attempt for job in evidence.jobs)) != (ended := sum(evidence.attempts.values())):
        yield f"Of {claims} attempts, {ended} have ended."


def _replayed(match, games):
    """The match's result, from its replays alone."""
    seats, seeds = len(match["entrants"]), match["seeds"]
    due = [(deal, sitting) for deal in range(match["deals"]) for sitting in range(seats)]
    if sorted((game["deal"], game["sitting"]) for game in games) != due:
        raise HotelError("It does not have exactly one game for each deal and sitting.")
    if seed_commitment(seeds) != match["commitment"]:
        raise HotelError("Its seeds are not those that it committed to.")
    scores, deals = [], [[0.0] * seats for _ in seeds]
    for game in games:
        replay = replay_from_dict(game["replay"])
        replay.verify()
        if replay.seed != seeds[game["deal"]]:
            raise HotelError(f"Game {game['id']} was played on another seed.")
        if replay.faults or any(entrant["faults"] for entrant in match["entrants"]):
            raise HotelError(f"A bot was charged a fault. Game {game['id']} has {list(replay.faults)}.")
        scores.append((game["sitting"], score_game(replay.result)))
        for entrant, score in zip(seating(seats, game["sitting"]), scores[-1][1], strict=True):
            deals[game["deal"]][entrant] += score.points
    for entrant, total in zip(match["entrants"], score_match(seats, scores), strict=True):
        if (entrant["rank"], entrant["points"], entrant["games"]) != (total.rank, total.points, total.games):
            raise HotelError(f"The score of {entrant['name']} is not that of the replays.")
    return MatchResult([entrant["version"] for entrant in match["entrants"]], deals)


def _check_standings(standings, results):
    reference = next((row["version"] for row in standings if row["name"] == "house:random"), 0)
    played = {version for result in results for version in result.entrants}
    people = {row["version"]: {row["owner"]} for row in standings if row["owner"]}
    board = rank(fit_ratings(results, reference), played, people=people)
    if [row["version"] for row in standings] != [row.player for row in board]:
        yield "The ladder's order is not that of a recomputation."
        return
    for shown, true in zip(standings, (row.rating for row in board), strict=True):
        figures = ("rating", "low", "high", "matches")
        if not all(isclose(shown[name], getattr(true, name), abs_tol=1e-6) for name in figures):
            yield f"The ladder's row for {shown['name']} is not that of a recomputation: {true}"


def _check_tournament(tournament):
    try:
        found = verify_archive(io.BytesIO(tournament.archive), lambda *_: None)
    except HotelError as error:
        yield f"{tournament.slug} has no sound archive: {error}"
        return
    yield from (f"{tournament.slug}: {problem}" for problem in found.problems)
    if found.holds:
        entrants, podium = found.tournament.entrants, found.tournament.podium()
        winners = [entrants[row.entrant].name for row in podium if row.place == 1]
        if winners != tournament.winners:
            yield f"{tournament.slug} was won by {winners}, and its standings say {tournament.winners}."
