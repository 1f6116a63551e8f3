"""The commands' arguments and help texts. `hotel_cli.application` registers them.

`hotel --help` imports all of these modules, so each imports anything slow inside its command.
"""

from typing import Final

AUTHOR_PANEL: Final = "Write a bot"
ARENA_PANEL: Final = "Play in an arena"
OPERATOR_PANEL: Final = "Run an arena"
