"""From the cost of a match to the size of an arena. This is arithmetic: nothing here is measured."""

from benchmarks.load.cost import MatchCost, SchedulerCost, Stored

_GAMES_IN_A_MATCH = 32
_GAMES_A_DAY = (10_000, 100_000, 1_000_000)
_SEASON_DAYS = 30
_DAY = 86_400
_GIB = 1 << 30


def show(match: MatchCost, stored: Stored, scheduler: SchedulerCost) -> None:
    print(f"\nStored for a match: {stored.logs / 1024:.0f} KiB of logs, {stored.rest / 1024:.0f} KiB else\n")
    database = match.web.database_cpu + scheduler.scheduling.database_cpu
    refit = scheduler.refit.cpu + scheduler.refit.database_cpu
    rows = [
        ("Games a day", 0, _GAMES_IN_A_MATCH, ",.0f"),
        ("Matches a day", 0, 1, ",.0f"),
        ("Workers' cores, quick bots", 0, match.worker_cpu / _DAY, ".2f"),
        ("Workers' cores, all clocks used up", 0, (match.worker_cpu + match.clock_seconds) / _DAY, ".1f"),
        ("Web cores", 0, match.web.cpu / _DAY, ".3f"),
        ("PostgreSQL cores", scheduler.idle.database_cpu, database / _DAY, ".3f"),
        (
            "Scheduler cores, without refits or luck",
            scheduler.idle.cpu,
            scheduler.scheduling.cpu / _DAY,
            ".3f",
        ),
        ("Results and replays, GiB a day", 0, stored.rest / _GIB, ".3f"),
        ("Logs, GiB a day", 0, stored.logs / _GIB, ".2f"),
        (f"A scheduler's first refit after {_SEASON_DAYS} days, CPU seconds", 0, refit * _SEASON_DAYS, ".1f"),
    ]
    for label, fixed, each, form in rows:
        figures = (format(fixed + each * games / _GAMES_IN_A_MATCH, form) for games in _GAMES_A_DAY)
        print(f"| {label} | {' | '.join(figures)} |")
