"""How often one bot beats another at a table of two, in the sandbox and under the default clock.

python -m benchmarks.bots.strength               the house bots against their targets
python -m benchmarks.bots.strength BOT BOT DEALS any two, as `hotel play` takes them
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hotel_cli.local.bots import HOUSE_PREFIX, RunMode, prepare_bots
from hotel_contracts.limits import Limits
from hotel_engine import COMPILED, load_ruleset
from hotel_scoring.scores import score_game
from hotel_scoring.seatings import deal_seeds, seating
from hotel_workers.referee import PlayedGame, Referee
from hotel_workers.sandbox import Sandbox

TARGETS = [
    ("house:builder", "house:random", 200, 0.85),
    ("house:search", "house:builder", 1000, 0.65),
    ("house:master", "house:search", 1000, 0.55),
]
HEADING = (
    "| Bot | Against | Games | Wins | 95% interval | CPU a game: mean, most | Faults |\n"
    "|---|---|--:|--:|---|---|--:|"
)
_SEED = "be9c"
_DEALS_IN_A_MATCH = 50
_SCRIPT = "from hotel_bot import run\nfrom hotel_bot.house import house_bot\nrun(house_bot({name!r}).make)\n"


def as_upload(bot: str, folder: Path) -> str:
    """The referee plays a house bot with no clock, so wrap it in a script like an author's bot."""
    if not bot.startswith(HOUSE_PREFIX):
        return bot
    name = bot.removeprefix(HOUSE_PREFIX)
    (script := folder / f"house_{name}.py").write_text(_SCRIPT.format(name=name))
    return str(script)


def measure(bot: str, rival: str, deals: int) -> tuple[float, str]:
    """Return the low end of the interval of the bot's wins, and a row for the table."""
    sandbox, limits, seeds = Sandbox.open(), Limits(), deal_seeds(_SEED, deals)
    shares = dict.fromkeys(seeds, 0.0)
    seconds: list[float] = []
    faults: list[str] = []

    def record(game: PlayedGame) -> None:
        seat = seating(2, game.sitting).index(0)
        shares[game.replay.seed] += score_game(game.replay.result, game.replay.faults)[seat].points / 2
        seconds.append(sum(thought.cpu_ms for thought in game.logs[seat].thoughts) / 1000)
        faults.extend(fault.kind for fault in game.faults)

    with TemporaryDirectory() as scratch:
        paths = [as_upload(each, Path(scratch)) for each in (bot, rival)]
        table = [
            each.to_entrant(RunMode.SANDBOX) for each in prepare_bots(paths, Path(scratch), limits, sandbox)
        ]
        for first in range(0, deals, _DEALS_IN_A_MATCH):
            referee = Referee(sandbox, limits, load_ruleset("classic"), record)
            referee.play_match(table, seeds[first : first + _DEALS_IN_A_MATCH])
    # The deal is the independent sample: its two games share their dice.
    mean, spread = statistics.fmean(shares.values()), 1.96 * statistics.stdev(shares.values()) / deals**0.5
    interval = f"{max(0, mean - spread):.1%} to {min(1, mean + spread):.1%}"
    cpu = f"{statistics.fmean(seconds):.2f} s, {max(seconds):.2f} s"
    return (
        mean - spread,
        f"| `{bot}` | `{rival}` | {2 * deals} | {mean:.1%} | {interval} | {cpu} | {len(faults)} |",
    )


def main(arguments: list[str]) -> int:
    print(f"The engine is {'compiled' if COMPILED else 'not compiled'}.\n")
    print(HEADING, flush=True)
    missed = 0
    for bot, rival, deals, target in [(*arguments[:2], int(arguments[2]), 0)] if arguments else TARGETS:
        low, row = measure(bot, rival, deals)
        print(row, flush=True)
        if target and low < target:
            missed += 1
            print(f"The interval extends below the target of {target:.0%}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
