import io
import json
import random
import zipfile
from pathlib import Path

import pytest

from hotel_engine import Dice, Fault, FaultKind, Replay, State, Step, ruleset_from_dict, stand_in_action
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import deal_seeds, seed_commitment
from hotel_scoring.tournaments import (
    ArchiveError,
    Entrant,
    ExitKind,
    Format,
    MatchProof,
    MatchResult,
    Plan,
    Settlement,
    Tournament,
    TournamentError,
    draw_lot,
    verify_archive,
    write_archive,
)
from tests.scoring.tournaments.simulation import ONE_DEAL, SHAPES, finish, make_tournament, step

STORED = Path(__file__).with_name("format-1.zip")
SHORT = Plan(format=Format.SWISS).ruleset | {"name": "short", "max_turns": 24}
GAME = "round-1/table-1/match-1/deal-1-sitting-1.json"
SEEDS = "round-1/table-1/match-1/seeds.json"
TABLES = "round-1/tables.json"


def play_game(seed, seats, rng):
    state, dice, steps = State(ruleset_from_dict(SHORT), seats), Dice(seed), []
    faults = [Fault(0, 0, FaultKind.CRASH)] if rng.random() < 0.2 else []
    while not state.is_over:
        if state.is_chance:
            what = dice.roll(state)
        else:
            what = stand_in_action(state) if faults and state.seat == 0 else rng.choice(state.legal_actions())
        steps.append(Step(state.seat, what))
        state.apply(what)
    return Replay.of_steps(state.ruleset, seed, "wxyz"[:seats], steps, faults)


class Pipe(io.RawIOBase):
    """Takes writes and cannot seek, like a response."""

    data = b""

    def write(self, chunk):
        self.data += chunk
        return len(chunk)


def build_archive(format_, size, count):
    """Real games, with a lot, a ruling and a withdrawal."""
    rng, proofs = random.Random(1), {}

    def play(match):
        key, order = (match.round, match.table, match.match), rng.sample(match.entrants, len(match.entrants))
        seeds = deal_seeds(str(key), match.deals)
        games = [
            (s, d, play_game(seed, len(order), rng))
            for d, seed in enumerate(seeds)
            for s in range(len(order))
        ]
        proofs[key] = MatchProof(seed_commitment(seeds), seeds, iter(games))
        return MatchResult.of_games(
            order, [(s, d, score_game(game.result, game.faults)) for s, d, game in games]
        )

    entrants = draw_lot([Entrant(f"bøt {n}", f"owner-{n % 5}") for n in range(count)], "lot")
    plan = Plan(format=format_, table_size=size, ruleset=SHORT, **ONE_DEAL)
    tournament = step(Tournament(plan, entrants, lot="lot"))
    last = tournament.due().matches[-1]
    ruling = Settlement(tuple(range(len(last.entrants))), "The package is lost.")
    tournament = step(tournament.with_settlement(1, last.table, ruling), play)
    tournament = finish(tournament.with_exit(count - 1, ExitKind.WITHDRAWN), play)
    pipe = Pipe()
    write_archive(pipe, tournament, "Spring cup", lambda *key: proofs[key])
    return tournament, pipe.data


@pytest.fixture
def members():
    with zipfile.ZipFile(STORED) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack_zip(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file


def alter_member(members, name, path, change):
    holder = {"root": json.loads(members[name])}
    *way, last = ["root", *path]
    parent = holder
    for key in way:
        parent = parent[key]
    parent[last] = change(parent[last])
    return pack_zip(members | {name: json.dumps(holder["root"])})


@pytest.mark.parametrize(("format_", "size"), SHAPES)
def test_an_archive_of_real_games_holds(format_, size):
    tournament, data = build_archive(format_, size, 9 if size > 2 else 7)
    seen = []
    found = verify_archive(io.BytesIO(data), lambda *progress: seen.append(progress))
    assert (found.problems, found.title, found.tournament) == ((), "Spring cup", tournament)
    results = [result for played in tournament.rounds for table in played.tables for result in table.results]
    assert found.games == len(seen) == sum(len(result.order) * result.deals for result in results)
    assert seen == [(done + 1, found.games) for done in range(found.games)]


def test_an_archive_written_by_the_first_release_holds():
    with STORED.open("rb") as file:
        assert verify_archive(file).holds


def test_an_archive_holds_after_an_editor_and_a_file_manager_have_been_at_it(members):
    saved = {
        f"cup/{name}": json.dumps(json.loads(data), indent=2).replace("\n", "\r\n").encode("utf-8-sig")
        for name, data in members.items()
    }
    litter = {"cup/": b"", "cup/round-1/.DS_Store": b"\0", "__MACOSX/cup/._tournament.json": b"\0"}
    assert verify_archive(pack_zip(saved | litter)).holds


def change_roll(step):
    return step[:-1] + str(int(step[-1]) % 6 + 1)


@pytest.mark.parametrize(
    ("name", "path", "change", "named"),
    [
        (GAME, ["steps", 0], change_roll, f"{GAME}: steps[0] is"),
        (GAME, ["result", "cash", 0], lambda cash: cash + 50, f"{GAME}: result.cash"),
        (GAME, ["seed"], lambda _: "0" * 32, f"{GAME}: its seed"),
        (GAME, ["ruleset", "salary"], lambda _: 0, f"{GAME}: its ruleset"),
        (GAME, ["players"], lambda players: players[::-1], f"{GAME}: its players"),
        (GAME, [], lambda game: game | {"luck": {"model": "x", "seats": [0, 0]}}, f"{GAME}: luck.model"),
        (GAME, [], lambda _: [], f"{GAME}: The top level"),
        (SEEDS, ["seeds", 0], lambda _: "0" * 32, f"{SEEDS}: the seeds do not give the commitment"),
        (SEEDS, ["seeds"], lambda _: [], f"{SEEDS} has 0 seeds"),
        (TABLES, ["tables", 0, "results", 0, "twelfths", 0, 0], lambda n: n + 12, "is given a score of"),
        (TABLES, ["tables", 0, "results", 0, "places", 0], lambda n: n + 1, "is given places"),
        (TABLES, ["tables", 0, "results", 0, "order", 0], lambda _: 99, "does not have a score for each"),
        (TABLES, ["tables", 0, "entrants"], lambda _: [0, -1], "Round 1, table 1 seats"),
        (TABLES, ["tables", 0, "results"], lambda _: [], "Round 1, table 1 is not decided"),
        (TABLES, ["tables", 0, "settlement"], lambda _: {"ranks": [2, 1], "reason": "x"}, "play had decided"),
        (TABLES, ["tables"], lambda _: [], "Round 1, table 1 seats nobody"),
        (TABLES, ["byes"], lambda _: [0], "Round 1 gives a bye"),
        ("tournament.json", ["lot"], lambda _: "other", "published lot"),
        ("tournament.json", ["rounds"], lambda n: n - 1, "not finished"),
        ("tournament.json", ["exits", 0, "round"], lambda _: 99, "cannot have left"),
        ("tournament.json", ["plan", "league_deals"], lambda _: 2, "must have 2 deals"),
        ("standings.json", ["overall"], lambda rows: rows[::-1], "overall, row 1"),
        ("standings.json", ["groups", 0, 1, "points"], lambda n: n + 1, "group 1, row 2"),
    ],
)
def test_an_alteration_is_named(members, name, path, change, named):
    assert named in verify_archive(alter_member(members, name, path, change)).problems[0]


def test_a_missing_game_a_stray_game_and_a_reused_seed_are_named(members):
    stray = GAME.replace("deal-1", "deal-2")
    members[stray] = members.pop(GAME)
    assert verify_archive(pack_zip(members)).problems == (
        f"{GAME} is missing.",
        f"{stray!r} belongs to no match of the tournament.",
    )
    members[SEEDS.replace("round-1", "round-2")] = members[SEEDS]
    assert "has been used before" in verify_archive(pack_zip(members)).problems[1]


def test_no_value_in_the_wrong_place_gives_a_traceback(members):
    def paths(value, path=()):
        yield path
        for key in (
            value if isinstance(value, dict) else range(min(2, len(value))) if isinstance(value, list) else ()
        ):
            if key != "ruleset":
                yield from paths(value[key], (*path, key))

    # Without the games each check is quick, and none may hold.
    members = {name: data for name, data in members.items() if "match" not in name}
    for name in ("tournament.json", TABLES):
        for path in paths(json.loads(members[name])):
            for value in (None, -1, 10**30, [], "\x1b[2J"):
                try:
                    complaints = verify_archive(
                        alter_member(members, name, path, lambda _, v=value: v)
                    ).problems
                except ArchiveError as error:
                    complaints = [str(error)]
                assert complaints
                assert all(complaint.isprintable() for complaint in complaints)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda _: io.BytesIO(b"{}"), "Not a zip"),
        (lambda _: io.BytesIO(STORED.read_bytes()[:-99]), "Not a zip"),
        (lambda _: pack_zip({"bot.py": b""}), "one tournament.json"),
        (lambda m: pack_zip(m | {GAME: bytes(33 << 20)}), "over the limit"),
        (lambda m: pack_zip(m | {f"{n}": bytes(30 << 20) for n in range(2)}), "over 100 times"),
        (lambda m: pack_zip(m, zipfile.ZIP_BZIP2), "stored or deflated"),
        (lambda m: pack_zip(m | {"tournament.json": b'{"x":' + b"[" * 10**6}), "nested too deeply"),
        (lambda m: alter_member(m, "tournament.json", ["format"], lambda _: 2), "has format 2"),
        (
            lambda m: alter_member(m, "tournament.json", ["plan", "rules_version"], lambda _: 3),
            "rules_version",
        ),
    ],
)
def test_a_file_that_is_no_archive_or_is_past_a_limit_is_refused(members, make, complaint):
    with pytest.raises(ArchiveError, match=complaint):
        verify_archive(make(members))


def test_a_deeply_nested_game_is_named(members):
    (problem,) = verify_archive(pack_zip(members | {GAME: b"[" * 10**6})).problems
    assert problem == f"{GAME} cannot be read: its values are nested too deeply."


def test_an_unfinished_tournament_has_no_archive():
    with pytest.raises(TournamentError, match="finished"):
        write_archive(io.BytesIO(), make_tournament(Format.SWISS, 4), "Cup", None)
