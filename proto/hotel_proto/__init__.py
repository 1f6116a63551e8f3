"""The protocol between bots and the referee. `v1/referee.proto` defines it."""

from pathlib import Path
from typing import Final

PROTOCOL: Final = 1
PROTO_FILE: Final = Path(__file__).parent / "v1" / "referee.proto"
SERVICE: Final = "hotel.v1.Referee"
METHOD: Final = "Play"

ADDRESS_VARIABLE: Final = "HOTEL_REFEREE"
SECRET_VARIABLE: Final = "HOTEL_SECRET"

MAX_BOT_MESSAGE_BYTES: Final = 16 * 1024
MAX_NOTE_LETTERS: Final = 200
