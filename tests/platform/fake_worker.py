"""A fake worker, which calls the real routes and makes its reports by running the engine without any bot."""

from random import Random

import msgspec

from hotel_contracts.jobs import (
    PROTOCOL,
    TRIAL_SEED,
    BuildReport,
    BuildSpec,
    Claim,
    ClaimedJob,
    ClaimNext,
    DecisionLog,
    GameReport,
    GiveUp,
    Hello,
    HouseEntrant,
    JobSpec,
    MatchReport,
    SeatLog,
)
from hotel_engine import Dice, State, Step, load_ruleset, ruleset_from_dict, stand_in_action
from hotel_scoring.seatings import seating


def play_game(ruleset, seed, styles, *, sitting=0, deal=0, faults=()):
    """`styles` are by seat: "random", or a word that the seat prints while it takes every offer."""
    state, dice, rng, steps = State(ruleset, len(styles)), Dice(seed), Random(seed), []
    thoughts = [[] for _ in styles]
    while not state.is_over:
        seat = state.seat
        if state.is_chance:
            what = dice.roll(state)
        elif any(fault.seat == seat and fault.step <= len(steps) for fault in faults):
            what = stand_in_action(state)
        elif styles[seat] == "random":
            what = rng.choice(state.legal_actions()[:4])
        else:
            what = state.legal_actions()[0 if state.auction else -1]
            if not thoughts[seat]:
                thoughts[seat].append(
                    DecisionLog(len(steps), 0.5, 0.75, f"note {styles[seat]}", f"said {styles[seat]}\n")
                )
        steps.append(str(Step(seat, what)))
        state.apply(what)
    return GameReport(sitting, deal, steps, list(faults), [SeatLog(own) for own in thoughts])


def make_build_report(spec, *, faults=(), tail="", **changes):
    trial = play_game(load_ruleset(), TRIAL_SEED, ["hello", "random"], faults=faults)
    trial.logs[0] = SeatLog(trial.logs[0].thoughts, tail)
    report = BuildReport("", "", "", spec.digest, "python bot.py", trial)
    return msgspec.structs.replace(report, **changes)


def make_match_report(spec, faults=lambda sitting, deal: ()):
    """An uploaded bot prints its digest. House bots play at random."""
    ruleset, seats = ruleset_from_dict(spec.ruleset), len(spec.entrants)
    styles = ["random" if isinstance(each, HouseEntrant) else each.digest for each in spec.entrants]
    return MatchReport(
        [
            play_game(
                ruleset,
                seed,
                [styles[position] for position in seating(seats, sitting)],
                sitting=sitting,
                deal=deal,
                faults=faults(sitting, deal),
            )
            for sitting in range(seats)
            for deal, seed in enumerate(spec.seeds)
        ]
    )


class FakeWorker:
    """`send(method, path, body, headers)` makes a request, through Django's test client or over HTTP."""

    def __init__(self, send, token):
        self._send = send
        self.token = token

    def call(self, path, message=b"", method="POST"):
        body = message if isinstance(message, bytes) else msgspec.json.encode(message)
        return self._send(method, f"/api/v1/worker/{path}/", body, {"Authorization": f"Worker {self.token}"})

    def hello(self, *runtimes, slots=1, name="w", protocol=PROTOCOL, offer=None):
        assert self.call("hello", Hello(name, list(runtimes), slots, protocol, offer)).status_code == 204

    def claim_next(self, runtimes=("python",), **options):
        """Return the `ClaimedJob` whose turn it is, or None."""
        response = self.call("claim", ClaimNext("w", list(runtimes), **options))
        assert response.status_code in (200, 204), response.content
        return msgspec.json.decode(response.content, type=ClaimedJob) if response.content else None

    def claim(self, job_id):
        """Claim a job out of turn, as workers of protocol 1 do."""
        response = self.call(f"jobs/{job_id}/claim", Claim("w"))
        assert response.status_code == 200, response.content
        return msgspec.json.decode(response.content, type=JobSpec)

    def report(self, job_id, spec, report):
        return self.call(f"jobs/{job_id}/{spec.attempt}/report", report)

    def run(self, job_id, **options):
        spec = self.claim(job_id)
        report = (make_build_report if isinstance(spec, BuildSpec) else make_match_report)(spec, **options)
        response = self.report(job_id, spec, report)
        assert response.status_code == 204, response.content
        return report

    def fail(self, job_id, times=1, *, stopping=False):
        for _ in range(times):
            path = f"jobs/{job_id}/{self.claim(job_id).attempt}/give-up"
            assert self.call(path, GiveUp("The disk is full.", stopping)).status_code == 204
