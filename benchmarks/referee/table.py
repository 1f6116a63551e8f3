from benchmarks.referee.sittings import INSTANT_BOT as INSTANT  # noqa  # FORWARD
