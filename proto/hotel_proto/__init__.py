"""The protocol between bots and the referee. `v1/referee.proto` defines it."""

from typing import TYPE_CHECKING, Final

PROTOCOL: Final = 1
SERVICE: Final = "hotel.v1.Referee"
METHOD: Final = "Play"

ADDRESS_VARIABLE: Final = "HOTEL_REFEREE"
SECRET_VARIABLE: Final = "HOTEL_SECRET"
PROTOCOL_VARIABLE: Final = "HOTEL_PROTOCOL"
"""It is `lines` for a bot of the line protocol, which gets neither of the above."""

MAX_BOT_MESSAGE_BYTES: Final = 16 * 1024
MAX_NOTE_LENGTH: Final = 200

if TYPE_CHECKING:
    from pathlib import Path

    PROTO_FILE: Path
else:

    def __getattr__(name):
        """Build the path on first use. No bot needs it, and importing pathlib would slow its start."""
        if name != "PROTO_FILE":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from pathlib import Path

        return Path(__file__).parent / "v1" / "referee.proto"
