"""Play tournaments with made-up results."""

from hotel_scoring.tournaments import Entrant, Finished, Format, MatchResult, PairRound, Plan, Tournament

SHAPES = [
    (format_, size)
    for format_ in Format
    for size in (2, 3, 4)
    if size == 2 or format_ is not Format.DOUBLE_ELIMINATION
]
ONE_DEAL = {"league_deals": 1, "knock_out_deals": 1, "final_deals": 1, "tie_deals": 1, "tie_cap": 2}


def make_tournament(format_, count, size=2, owners=(), **settings):
    owners_by_entrant = dict(enumerate(owners))
    entrants = tuple(Entrant(f"bot-{n}", owners_by_entrant.get(n)) for n in range(count))
    return Tournament(Plan(format=format_, table_size=size, **ONE_DEAL | settings), entrants)


def make_result(match, order):
    """The first of `order` wins every game, and the others follow in turn."""
    size = len(order)
    twelfths = tuple((12 * size * (rank == 0),) * match.deals for rank in range(size))
    return MatchResult(tuple(order), twelfths, tuple((rank + 1) * size * match.deals for rank in range(size)))


def by_seeding(match):
    return make_result(match, match.entrants)


def by_strength(strengths):
    return lambda match: make_result(match, sorted(match.entrants, key=strengths.__getitem__, reverse=True))


def make_draw(match):
    size = len(match.entrants)
    return MatchResult(match.entrants, ((12,) * match.deals,) * size, (size * match.deals,) * size)


def step(tournament, play=by_seeding, due=None):
    """Pair a round, or play the matches that are due."""
    due = due or tournament.due()
    if isinstance(due, PairRound):
        return tournament.with_round(due)
    for match in () if due == Finished() else due.matches:
        tournament = tournament.with_result(match, play(match))
    return tournament


def play_rounds(tournament, rounds, play=by_seeding):
    for _ in range(2 * rounds):
        tournament = step(tournament, play)
    return tournament


def finish(tournament, play=by_seeding):
    for _ in range(1000):
        before, tournament = tournament, step(tournament, play)
        if tournament is before:
            return tournament
    raise AssertionError("The tournament does not end.")


def list_tables(tournament):
    return [table.entrants for played in tournament.rounds for table in played.tables]
