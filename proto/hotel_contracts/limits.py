"""The limits on an upload, a build and a playing bot. Each is a setting: see `from_environment`."""

import os
from typing import Annotated, Final, Self

import msgspec

from hotel_engine import HotelError

MIB: Final = 1024 * 1024

Seconds = Annotated[float, msgspec.Meta(ge=0, le=86_400)]
Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    upload_packed_mib: Count = 50
    upload_unpacked_mib: Count = 200
    upload_files: Count = 5000

    build_seconds: Seconds = 300.0
    build_memory_mib: Count = 2048

    startup_seconds: Seconds = 10.0
    game_seconds: Seconds = 1.0
    """The CPU time that a bot has at the start of each game."""
    decision_seconds: Seconds = 0.01
    """The CPU time that each decision adds."""
    wall_factor: Count = 10
    """A bot's wall-time limit is this many times its CPU time, plus `wall_slack_seconds`."""
    wall_slack_seconds: Seconds = 5.0

    memory_mib: Count = 512
    tasks: Count = 256
    scratch_mib: Count = 64
    log_kib: Count = 1024
    """How much of a bot's output and notes is kept for each sitting."""

    @classmethod
    def from_environment(cls) -> Self:
        """Return the defaults, overridden by variables such as HOTEL_LIMIT_MEMORY_MIB."""
        values: dict[str, object] = {}
        for field in msgspec.structs.fields(cls):
            variable = f"HOTEL_LIMIT_{field.name.upper()}"
            if text := os.environ.get(variable, "").strip():
                try:
                    values[field.name] = msgspec.convert(text, field.type, strict=False)
                except msgspec.ValidationError as error:
                    raise HotelError(f"{variable} cannot be {text!r}: {error}.") from None
        return msgspec.convert(values, cls)
