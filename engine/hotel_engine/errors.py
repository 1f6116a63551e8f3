"""The engine's exceptions. Malformed text and an illegal step are different errors."""


class HotelError(ValueError):
    """Input that the engine cannot accept. The message names the cause."""


class RulesetError(HotelError):
    """A ruleset cannot be found, read or played."""


class NotationError(HotelError):
    """Text is not written in the game's notation."""


class IllegalStepError(HotelError):
    """A well-formed action or roll is not allowed in this position."""


class SnapshotError(HotelError):
    """A snapshot is not a position of the ruleset it is restored with."""


class ReplayError(HotelError):
    """A replay cannot be read, or does not follow from its seed and ruleset."""
