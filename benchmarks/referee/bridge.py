"""A decision over the bridge, beside one of the Python SDK: python -m benchmarks bridge

Four sandboxed bots that think about nothing play the same games. The figure is the wall time of a whole game
over its decisions, so it includes the referee. The first game has the bots' start, and is left out.
"""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.comparison import Comparison, alternate
from benchmarks.referee.sittings import play_sitting, sandboxed_bot
from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_workers.referee import PlayedGame, Program
from hotel_workers.referee.entrants import packaged_entrant

_ROUNDS = 5
_DEALS = 10
_SDK_BOT = """\
from hotel_bot import Bot, run

class Last(Bot):
    def decide(self, state):
        return "pass" if state.bid_range() else state.legal_actions()[-1]

run(Last)
"""
_LINE_BOT = r"""
#include <cstdio>
#include <cstring>

int main() {
    char line[4096], last[4096];
    puts("@ready");
    fflush(stdout);
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "action ", 7)) strcpy(last, strchr(line + 7, ' '));
        if (!strcmp(line, "go\n")) {
            printf("@play%s", last);
            fflush(stdout);
        }
    }
}
"""


def _build_line_bot(folder: Path) -> Program:
    (source := folder / "source").mkdir()
    subprocess.run(["g++", "-O2", "-xc++", "-", "-o", source / "bot"], input=_LINE_BOT.encode(), check=True)
    (source / "bot.toml").write_text('protocol = "lines"')
    return packaged_entrant("bot", pack(source, folder / "bot.zip", Limits()), sandboxed=True)


def rows() -> Iterator[Comparison]:
    played = set()

    def time_decision(bot: Program) -> float:
        games: list[tuple[float, PlayedGame]] = []
        play_sitting([bot] * 4, _DEALS, lambda game: games.append((time.perf_counter(), game)))
        assert not any(game.faults for _, game in games)
        played.add(tuple(game.replay.steps for _, game in games))
        # The last game ends with the removal of the sandboxes.
        decisions = sum(len(log.thoughts) for _, game in games[1:-1] for log in game.logs)
        return 1e6 * (games[-2][0] - games[0][0]) / decisions

    with tempfile.TemporaryDirectory() as folder, sandboxed_bot(_SDK_BOT) as sdk_bot:
        line_bot = _build_line_bot(Path(folder))
        rounds = alternate(lambda: time_decision(line_bot), lambda: time_decision(sdk_bot), _ROUNDS)
    assert len(played) == 1  # Both sides must have played the same games.
    yield Comparison("A decision over the bridge", "The Python SDK", "µs", rounds, 1.4, at_most=True)
