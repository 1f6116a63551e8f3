"""The bridge speaks gRPC to the referee, and lines of text to one bot. docs/lines.md describes the lines.

The referee starts it with the bot's output as its standard input, and the bot's input as its standard output.
Its standard error is part of the bot's log. `relay` passes decisions and answers, `commands` runs the engine
for the bot, `text` writes rulesets and positions, and `pipes` does the reading and writing.
"""

from typing import Final

MAX_LINE_BYTES: Final = 64 * 1024
MAX_POSITION: Final = 4095
MAX_BATCH: Final = 4096
"""The positions that one command may name."""
MAX_PLAYOUTS: Final = 1_000_000
"""For one command, over all its positions."""
MAX_UNREAD_BYTES: Final = 16 * 1024 * 1024
FREE_RELAY_SECONDS: Final = 0.005
"""The CPU time that reading a bot's output may take in one decision, before it counts as a flood."""

STARTED: Final = b"\0"
"""The bridge writes this to standard error before it reads from the bot. A later failure is the bot's."""
UNREAD_STATUS: Final = 65
"""The bridge's exit status when the bot has left too much unread. It is 0 when either side has gone."""
