from hotel_platform.ladders.models.ladders import (
    MAIN_SLUG,
    Bench,
    Entry,
    GameSettings,
    Ladder,
    Place,
    Season,
    SeasonPhase,
    Wakeup,
)
from hotel_platform.ladders.models.record import Extension, Revision, SealedEntry
from hotel_platform.ladders.models.results import (
    FeederReport,
    MatchPayments,
    PodiumTable,
    Ruling,
    Snapshot,
    Standing,
    Suspicion,
)

__all__ = [
    "MAIN_SLUG",
    "Bench",
    "Entry",
    "Extension",
    "FeederReport",
    "GameSettings",
    "Ladder",
    "MatchPayments",
    "Place",
    "PodiumTable",
    "Revision",
    "Ruling",
    "SealedEntry",
    "Season",
    "SeasonPhase",
    "Snapshot",
    "Standing",
    "Suspicion",
    "Wakeup",
]
