"""Reinforcement learning. `Encoder` needs only NumPy; the environments need the extra `rl`."""

from importlib import import_module
from typing import TYPE_CHECKING

from hotel_bot.rl.encoder import Encoder

__all__ = ["Encoder", "SeatEnv", "TableEnv"]

if TYPE_CHECKING:
    from hotel_bot.rl.seat import SeatEnv
    from hotel_bot.rl.table import TableEnv
else:
    # Imported on first use: a submitted bot has neither Gymnasium nor PettingZoo.
    def __getattr__(name):
        module = {"SeatEnv": "seat", "TableEnv": "table"}.get(name)
        if module is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            return getattr(import_module(f"{__name__}.{module}"), name)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                f"{name} needs {error.name}. To get it, run: pip install gymnasium pettingzoo\n"
                "A submitted bot can use only Encoder.",
                name=error.name,
            ) from None
