"""`win_rates` lives in `hotel_bot.tuning`. This import path was released, so it stays."""

from hotel_bot.tuning import win_rates

__all__ = ["win_rates"]
