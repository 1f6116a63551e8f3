"""A closed season's archive: its layout, and the offline check. docs/season-archive.md describes both."""

from hotel_scoring.seasons.verification import SeasonVerification, verify_season

__all__ = ["SeasonVerification", "verify_season"]
