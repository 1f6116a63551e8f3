from copy import deepcopy

import pytest

from hotel_scoring.archives.members import ArchiveError, ZipReader
from hotel_scoring.archives.proofs import MAX_PROBLEMS, ProofChecker
from hotel_scoring.seasons import verify_season
from hotel_scoring.seasons.archive import MAX_RECORDS, MAX_REVISIONS, MAX_VERSIONS
from hotel_scoring.seatings import seed_commitment
from hotel_scoring.tournaments import verify_archive
from tests.scoring.seasons.forging import DELETE, STORED, alter, load, pack

SEASON = "season.json"
FIRST, SECOND, THIRD, FOURTH, LAST = (f"standings/revision-{number}.json" for number in range(1, 6))
MATCH, SEEDS, GAME = (f"matches/2/{name}.json" for name in ("match", "seeds", "deal-1-sitting-1"))
LATE_MATCH = "matches/17/match.json"
EARLIER, LATER = "2020-01-01T00:00:00Z", "2040-01-01T00:00:00Z"


def verify(members):
    return verify_season(ZipReader(pack(members)))


def get_row(members, revision, version):
    return next(row for row in members[revision]["rows"] if row["version"] == version)


def rename_players(members, match):
    names = {each["id"]: f"{each['name']} (#{each['id']})" for each in members[SEASON]["versions"]}
    order = [{"name": names[version]} for version in members[f"matches/{match}/match.json"]["versions"]]
    members[f"matches/{match}/deal-1-sitting-1.json"]["players"] = order
    members[f"matches/{match}/deal-1-sitting-2.json"]["players"] = order[::-1]


def assert_names(members, complaint):
    problems = verify(members).problems
    assert any(complaint in problem for problem in problems), problems


def test_the_stored_archive_holds_and_reports_progress():
    seen = []
    with STORED.open("rb") as file:
        result = verify_season(ZipReader(file), lambda *progress: seen.append(progress))
    assert result.problems == ()
    assert [row.version for row in result.leaderboard] == [8, 1, 4, 2, 9, 11, 3, 12]
    assert seen == [(done, 38) for done in range(1, 39)]


def test_an_archive_that_was_unpacked_and_packed_again_holds():
    members = {f"main-season-1/{name}": value for name, value in load().items()}
    assert verify(members | {"main-season-1/matches/._match.json": 0, "notes.txt": 0}).holds


def test_a_rating_within_the_tolerance_holds():
    members = load()
    members[FIRST]["rows"][0]["rating"] += 0.00005
    assert verify(members).holds


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ([GAME], DELETE, f"{GAME} is missing"),
        ([GAME, "steps", -1], DELETE, "the game is not over"),
        ([GAME, "result", "places"], lambda places: places[::-1], "result.places"),
        ([GAME, "seed"], "0" * 32, "its seed is"),
        ([GAME, "ruleset", "max_turns"], 41, "its ruleset is not the season's"),
        ([SEASON, "ruleset", "max_turns"], 41, "its ruleset is not the season's"),
        ([SEEDS, "commitment"], "0" * 64, "the seeds do not give the commitment"),
        ([SEEDS, "seeds"], [], "has 0 seeds for 1 deals"),
        ([MATCH], DELETE, f"{MATCH} is missing"),
        ([MATCH, "points", 1, 0], 2, "'ill v1 (#11)' is given a score of 2 in deal 1, but the games give 0"),
        ([MATCH, "versions"], [11, 8], "its players must be"),
        ([MATCH, "versions"], [8, 8], "must seat 2 different versions"),
        ([MATCH, "versions"], [8, 99], "must seat 2 different versions"),
        ([MATCH, "created_at"], LATER, "made after the season closed"),
        ([MATCH, "created_at"], EARLIER, "made before the deadline of 'leaver v1 (#8)'"),
        (["matches/99/match.json"], {}, "belongs to no match"),
        ([SEASON, "seats"], 3, "must seat 3 different versions"),
        ([SEASON, "deals"], 2, "a score for each version and deal"),
        ([SEASON, "deadline"], EARLIER, "after its deadline"),
        ([SEASON, "deadline"], LATER, "made before the deadline"),
        ([SEASON, "reference"], 2, "which is not house:random"),
        ([SEASON, "matches_per_version"], 4, "'leaver v1 (#8)' has 3 matches that count, and needs 4"),
        ([SEASON, "final_run", 1], DELETE, "'leaver v1 (#8)' has 2 matches that count, and needs 3"),
        ([SEASON, "final_run", 0], DELETE, "'matches/1/match.json' belongs to no match"),
        ([SEASON, "final_run"], lambda ids: [*ids, 2], "match 2 is listed twice"),
        ([SEASON, "benched"], [8], "'leaver v1 (#8)' has a row, but is not among"),
        ([SEASON, "versions", 4, "house"], "builder", "is not listed as an author's version"),
        ([SEASON, "entries", 2], DELETE, "'leaver v1 (#8)' is neither a sealed version nor a house bot"),
        ([SEASON, "entries"], lambda entries: [*entries, entries[2]], "version 8 is listed twice"),
        ([SEASON, "entries", 2, "uploaded_at"], LATER, "'leaver v1 (#8)' was uploaded at 2040-01-01"),
        ([SEASON, "entries", 1, "people"], [5], "'copier v1 (#7)' and 'shared v1 (#9)' share an author"),
        ([SEASON, "entries", 3, "people"], [1], "'old v2 (#12)' and 'shared v1 (#9)' share an author"),
        ([SEASON, "entries", 5, "extension"], None, "'ill v1 (#11)' was uploaded at"),
        ([SEASON, "entries", 2, "extension"], 1, "extension 1, which was not granted to its authors"),
        ([SEASON, "entries", 2, "last_revision"], 4, "'leaver v1 (#8)' is replaced, but by no late entry"),
        ([SEASON, "entries", 0, "last_revision"], None, "counts together with another entry of the same bot"),
        ([SEASON, "entries", 6, "matches", 0], DELETE, "'old v2 (#12)' has 2 matches that count"),
        ([SEASON, "entries", 6, "matches"], [], "'old v2 (#12)' has 0 matches that count"),
        ([SEASON, "entries", 6, "first_revision"], 1, "has the extension or the matches of a late entry"),
        ([SEASON, "extensions", 0], DELETE, "which was not granted"),
        ([SEASON, "extensions", 0, "deadline"], EARLIER, "extension 1 does not end after the deadline"),
        ([SEASON, "extensions", 1, "is_late"], False, "is a late entry without a late extension"),
        ([SEASON, "rulings", 0], DELETE, f"{FIRST}: 'old v1 (#6)' has rating"),
        ([SEASON, "rulings", 0, "made_at"], LATER, "match 1 is voided after the close"),
        ([SEASON, "rulings", 1], DELETE, "'cheat v1 (#10)' has no row"),
        ([SEASON, "rulings", 1, "version"], 12, "is a late entry, but was disqualified at the close"),
        ([SEASON, "rulings", 2], DELETE, f"{SECOND}: 'copier v1 (#7)' has no rank, but must have rank 3"),
        ([SEASON, "rulings", 2, "lifted_at"], LATER, "a later ruling concerns 'copier v1 (#7)'"),
        ([SEASON, "rulings", 3, "lifted_at"], None, f"{FOURTH}: 'shared v1 (#9)' has rank 6, but is disq"),
        ([SEASON, "revisions"], 4, "counts from revision 5, which is missing"),
        ([THIRD], DELETE, f"{THIRD} is missing"),
        (["standings/revision-6.json"], {}, "belongs to no match or revision"),
        ([SECOND, "created_at"], EARLIER, "it is dated before"),
        ([FIRST, "rows", 0], DELETE, "'leaver v1 (#8)' has no row"),
        ([FIRST, "rows"], lambda rows: [*rows, rows[0]], "a version has two rows"),
        ([FIRST, "rows", 0, "rank"], 2, "has rank 2, but must have rank 1"),
        ([FIRST, "rows", 0, "tied_with_next"], False, "is wrongly marked as clear of the next row"),
        ([LAST, "rows", 6, "tied_with_next"], False, "is wrongly marked as clear of the next row"),
        ([LAST, "rows", 7, "tied_with_next"], True, "is wrongly marked as tied with the next row"),
        ([LAST, "rows", 7, "rating"], 793, "'old v2 (#12)' has rating 793.0, but the games give 792.5"),
        ([LAST, "rows", 8, "rank"], 9, "'old v1 (#6)' has rank 9, but does not count in this revision"),
        ([LAST, "rows", 9, "rank"], 9, "'copier v1 (#7)' has rank 9, but is disqualified"),
        ([FIRST, "rows", 0, "provisional"], False, "has provisional"),
        *(
            ([revision, "rows", 0, column], lambda value: value + 0.001, f"'leaver v1 (#8)' has {column}")
            for revision, column in zip(
                [FIRST, SECOND, THIRD, FOURTH, LAST, FIRST],
                ["rating", "low", "high", "win_rate", "mean_place", "fault_rate"],
                strict=True,
            )
        ),
        ([FIRST, "rows", 0, "games"], 7, "has games 7, but the games give 6"),
        ([FIRST, "rows", 0, "matches"], 4, "has matches 4, but the games give 3"),
    ],
)
def test_a_forgery_is_named(path, value, complaint):
    members = load()
    alter(members, path, value)
    assert_names(members, complaint)


def test_a_loss_that_is_rewritten_as_a_win_throughout_its_match_shows_in_the_ratings():
    members = load()
    members[MATCH]["versions"].reverse()
    rename_players(members, 2)
    assert_names(members, f"{FIRST}: 'ill v1 (#11)' has rating")


def test_a_won_match_that_is_copied_over_a_lost_one_shows_by_its_seed():
    members = load()
    for name in [name for name in members if name.startswith("matches/2/")]:
        members[name.replace("/2/", "/11/")] = members[name]
    assert_names(members, "matches/11/seeds.json: a seed has been used before")


def test_other_seeds_with_their_own_commitment_do_not_fit_the_dice():
    members, seeds = load(), ["1" * 32]
    members[SEEDS] = {"commitment": seed_commitment(seeds), "seeds": seeds}
    members[GAME]["seed"] = seeds[0]
    assert any(problem.startswith(GAME) for problem in verify(members).problems)


@pytest.mark.parametrize(
    ("match", "versions", "complaint"),
    [
        (2, [12, 11], "'old v2 (#12)' is neither a sealed version nor a house bot"),
        (17, [12, 10], "'old v2 (#12)' played 'cheat v1 (#10)', which the final run did not rank"),
        (17, [12, 6], "share an author"),
        (17, [8, 9], "it is a match of 'old v2 (#12)', which does not play in it"),
    ],
)
def test_a_match_with_the_wrong_players_is_named(match, versions, complaint):
    members = load()
    members[f"matches/{match}/match.json"]["versions"] = versions
    rename_players(members, match)
    assert_names(members, complaint)


def test_two_ranks_cannot_be_swapped_even_in_every_revision():
    members = load()
    for revision in (FIRST, SECOND, THIRD, FOURTH, LAST):
        get_row(members, revision, 8)["rank"], get_row(members, revision, 1)["rank"] = 2, 1
    assert_names(members, f"{LAST}: 'house:random v1 (#1)' has rank 1, but must have rank 2.")


def test_an_inferred_record_does_not_excuse_a_ranked_version_without_an_entry():
    members = load()
    members[SEASON]["is_reconstructed"] = True
    del members[SEASON]["entries"][2]
    assert_names(members, "neither a sealed version nor a house bot")


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ([SEASON], DELETE, "this file has 0"),
        (["tournament.json"], {}, "this file has 2"),
        ([SEASON, "format"], 3, "has format 3"),
        ([SEASON, "ruleset"], {}, "season.json: "),
        ([SEASON, "deadline"], "2026-01-01T00:00:00", "timezone"),
        ([SEASON, "revisions"], MAX_REVISIONS + 1, "<= 1000"),
        ([SEASON, "versions"], lambda old: old[:1] * (MAX_VERSIONS + 1), "<= 5000"),
        ([SEASON, "rulings"], lambda old: old[:1] * (MAX_RECORDS + 1), "<= 10000"),
        ([GAME], lambda _: " " * (33 << 20), "over the limit"),
    ],
)
def test_a_file_that_is_no_archive_or_is_past_a_limit_is_refused_before_any_game(path, value, complaint):
    members, seen = load(), []
    alter(members, path, value)
    with pytest.raises(ArchiveError, match=complaint):
        verify_season(ZipReader(pack(members)), lambda *progress: seen.append(progress))
    assert seen == []


def test_a_season_is_not_mistaken_for_a_tournament():
    with pytest.raises(ArchiveError, match=r"tournament\.json is missing"):
        verify_archive(pack(load()))


def test_the_check_stops_after_many_problems():
    members = load()
    members[SEASON]["final_run"] += range(100, 10_000)
    assert len(verify(members).problems) == MAX_PROBLEMS


def iter_paths(value, path):
    """The last item of each list stands for the others."""
    yield path
    keys = value if isinstance(value, dict) else [-1] if value and isinstance(value, list) else ()
    for key in keys:
        if key != "ruleset":
            yield from iter_paths(value[key], [*path, key])


@pytest.mark.parametrize("name", [SEASON, LAST, LATE_MATCH])
def test_no_value_in_any_field_causes_a_traceback_or_reaches_the_terminal(name, monkeypatch):
    replays, verify_game = {}, ProofChecker._verify_game

    def verify_game_once(self, member, *expected):
        if member not in replays:
            replays[member] = verify_game(self, member, *expected)
        return replays[member]

    monkeypatch.setattr(ProofChecker, "_verify_game", verify_game_once)
    assert verify(load()).holds
    members = {member: value for member, value in load().items() if member not in replays}
    for path in iter_paths(members[name], [name]):
        for value in (None, 3, 10**400, 1e308, [], "\x1b[2J"):
            altered = members | {name: deepcopy(members[name])}
            alter(altered, path, value)
            try:
                complaints = verify(altered).problems
            except ArchiveError as error:
                complaints = [str(error)]
            assert all(complaint.isprintable() for complaint in complaints)
