"""The board game Hotel: rulesets, states, actions, dice and replays."""

from importlib import import_module
from typing import TYPE_CHECKING

# This import comes first: it decides whether the other modules load compiled or from source.
from hotel_engine.loader import COMPILED

# isort: split
from hotel_engine.actions import (
    Action,
    Bid,
    Build,
    Buy,
    Claim,
    Decision,
    Die,
    Entrance,
    Facilities,
    HotelAction,
    Pass,
    Plan,
    Policy,
    Roll,
    Sell,
    Step,
    parse_action,
    parse_step,
)
from hotel_engine.errors import (
    HotelError,
    IllegalStepError,
    NotationError,
    ReplayError,
    RulesetError,
    SnapshotError,
)
from hotel_engine.ruleset import Claims, Hotel, Permit, Phase, Ruleset, Space, SpaceKind
from hotel_engine.state import State

if TYPE_CHECKING:
    from hotel_engine.dice import Dice
    from hotel_engine.records import Auction, EndReason, Line, Project, Result, Site, Snapshot, Stay
    from hotel_engine.replay import Fault, FaultKind, Luck, Replay, stand_in_action
    from hotel_engine.replay_format import load_replay, replay_from_dict, replay_to_dict, save_replay
    from hotel_engine.ruleset_files import BUILT_IN_RULESETS, load_ruleset, parse_ruleset
    from hotel_engine.ruleset_format import ruleset_from_dict, ruleset_to_dict
else:
    # These are imported on first use, because every bot start imports this package and many never need them.
    _LAZY_NAMES = {
        "dice": ("Dice",),
        "records": ("Auction", "EndReason", "Line", "Project", "Result", "Site", "Snapshot", "Stay"),
        "replay": ("Fault", "FaultKind", "Luck", "Replay", "stand_in_action"),
        "replay_format": ("load_replay", "replay_from_dict", "replay_to_dict", "save_replay"),
        "ruleset_files": ("BUILT_IN_RULESETS", "load_ruleset", "parse_ruleset"),
        "ruleset_format": ("ruleset_from_dict", "ruleset_to_dict"),
    }

    def __getattr__(name):
        for module, names in _LAZY_NAMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__


__all__ = [
    "BUILT_IN_RULESETS",
    "COMPILED",
    "Action",
    "Auction",
    "Bid",
    "Build",
    "Buy",
    "Claim",
    "Claims",
    "Decision",
    "Dice",
    "Die",
    "EndReason",
    "Entrance",
    "Facilities",
    "Fault",
    "FaultKind",
    "Hotel",
    "HotelAction",
    "HotelError",
    "IllegalStepError",
    "Line",
    "Luck",
    "NotationError",
    "Pass",
    "Permit",
    "Phase",
    "Plan",
    "Policy",
    "Project",
    "Replay",
    "ReplayError",
    "Result",
    "Roll",
    "Ruleset",
    "RulesetError",
    "Sell",
    "Site",
    "Snapshot",
    "SnapshotError",
    "Space",
    "SpaceKind",
    "State",
    "Stay",
    "Step",
    "load_replay",
    "load_ruleset",
    "parse_action",
    "parse_ruleset",
    "parse_step",
    "replay_from_dict",
    "replay_to_dict",
    "ruleset_from_dict",
    "ruleset_to_dict",
    "save_replay",
    "stand_in_action",
]
