"""One module per command, each with `register(app)`.

All of them are imported for `hotel --help`, so each imports Django, gRPC and Celery inside its command.
"""

from typing import Final

FOR_AUTHORS: Final = "Write a bot"
IN_AN_ARENA: Final = "Play in an arena"
FOR_OPERATORS: Final = "Run an arena"
