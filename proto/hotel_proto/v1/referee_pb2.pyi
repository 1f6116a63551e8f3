from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verb(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERB_UNSPECIFIED: _ClassVar[Verb]
    VERB_PASS: _ClassVar[Verb]
    VERB_CLAIM: _ClassVar[Verb]
    VERB_BUY: _ClassVar[Verb]
    VERB_PLAN: _ClassVar[Verb]
    VERB_ENTRANCE: _ClassVar[Verb]
    VERB_BUILD: _ClassVar[Verb]
    VERB_FACILITIES: _ClassVar[Verb]
    VERB_SELL: _ClassVar[Verb]

class DecisionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DECISION_KIND_UNSPECIFIED: _ClassVar[DecisionKind]
    DECISION_KIND_TOWN_HALL: _ClassVar[DecisionKind]
    DECISION_KIND_BUY: _ClassVar[DecisionKind]
    DECISION_KIND_PLAN: _ClassVar[DecisionKind]
    DECISION_KIND_FREE_ENTRANCE: _ClassVar[DecisionKind]
    DECISION_KIND_FREE_PHASE: _ClassVar[DecisionKind]
    DECISION_KIND_FACILITIES: _ClassVar[DecisionKind]
    DECISION_KIND_SELL: _ClassVar[DecisionKind]
    DECISION_KIND_BID: _ClassVar[DecisionKind]
    DECISION_KIND_CLAIM: _ClassVar[DecisionKind]

class Line(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LINE_UNSPECIFIED: _ClassVar[Line]
    LINE_BANK: _ClassVar[Line]
    LINE_TOWN_HALL: _ClassVar[Line]
VERB_UNSPECIFIED: Verb
VERB_PASS: Verb
VERB_CLAIM: Verb
VERB_BUY: Verb
VERB_PLAN: Verb
VERB_ENTRANCE: Verb
VERB_BUILD: Verb
VERB_FACILITIES: Verb
VERB_SELL: Verb
DECISION_KIND_UNSPECIFIED: DecisionKind
DECISION_KIND_TOWN_HALL: DecisionKind
DECISION_KIND_BUY: DecisionKind
DECISION_KIND_PLAN: DecisionKind
DECISION_KIND_FREE_ENTRANCE: DecisionKind
DECISION_KIND_FREE_PHASE: DecisionKind
DECISION_KIND_FACILITIES: DecisionKind
DECISION_KIND_SELL: DecisionKind
DECISION_KIND_BID: DecisionKind
DECISION_KIND_CLAIM: DecisionKind
LINE_UNSPECIFIED: Line
LINE_BANK: Line
LINE_TOWN_HALL: Line

class BotMessage(_message.Message):
    __slots__ = ("hello", "answer")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    answer: Answer
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., answer: _Optional[_Union[Answer, _Mapping]] = ...) -> None: ...

class RefereeMessage(_message.Message):
    __slots__ = ("game_start", "decision", "game_end")
    GAME_START_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    GAME_END_FIELD_NUMBER: _ClassVar[int]
    game_start: GameStart
    decision: Decision
    game_end: GameEnd
    def __init__(self, game_start: _Optional[_Union[GameStart, _Mapping]] = ..., decision: _Optional[_Union[Decision, _Mapping]] = ..., game_end: _Optional[_Union[GameEnd, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("protocol", "secret")
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    protocol: int
    secret: str
    def __init__(self, protocol: _Optional[int] = ..., secret: _Optional[str] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("decision", "action", "note", "bridge_microseconds")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    BRIDGE_MICROSECONDS_FIELD_NUMBER: _ClassVar[int]
    decision: int
    action: str
    note: str
    bridge_microseconds: int
    def __init__(self, decision: _Optional[int] = ..., action: _Optional[str] = ..., note: _Optional[str] = ..., bridge_microseconds: _Optional[int] = ...) -> None: ...

class GameStart(_message.Message):
    __slots__ = ("ruleset", "seat", "seats")
    RULESET_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    ruleset: Ruleset
    seat: int
    seats: int
    def __init__(self, ruleset: _Optional[_Union[Ruleset, _Mapping]] = ..., seat: _Optional[int] = ..., seats: _Optional[int] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("number", "state", "steps", "actions", "bids", "clock")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    BIDS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    number: int
    state: State
    steps: _containers.RepeatedScalarFieldContainer[str]
    actions: _containers.RepeatedCompositeFieldContainer[Action]
    bids: BidRange
    clock: Clock
    def __init__(self, number: _Optional[int] = ..., state: _Optional[_Union[State, _Mapping]] = ..., steps: _Optional[_Iterable[str]] = ..., actions: _Optional[_Iterable[_Union[Action, _Mapping]]] = ..., bids: _Optional[_Union[BidRange, _Mapping]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ...) -> None: ...

class GameEnd(_message.Message):
    __slots__ = ("state", "steps", "result")
    STATE_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    state: State
    steps: _containers.RepeatedScalarFieldContainer[str]
    result: Result
    def __init__(self, state: _Optional[_Union[State, _Mapping]] = ..., steps: _Optional[_Iterable[str]] = ..., result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Action(_message.Message):
    __slots__ = ("text", "verb", "hotel", "number", "price")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VERB_FIELD_NUMBER: _ClassVar[int]
    HOTEL_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    PRICE_FIELD_NUMBER: _ClassVar[int]
    text: str
    verb: Verb
    hotel: str
    number: int
    price: int
    def __init__(self, text: _Optional[str] = ..., verb: _Optional[_Union[Verb, str]] = ..., hotel: _Optional[str] = ..., number: _Optional[int] = ..., price: _Optional[int] = ...) -> None: ...

class BidRange(_message.Message):
    __slots__ = ("least", "most", "step")
    LEAST_FIELD_NUMBER: _ClassVar[int]
    MOST_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    least: int
    most: int
    step: int
    def __init__(self, least: _Optional[int] = ..., most: _Optional[int] = ..., step: _Optional[int] = ...) -> None: ...

class Clock(_message.Message):
    __slots__ = ("cpu_seconds_left", "cpu_seconds_per_decision", "wall_seconds_left")
    CPU_SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    CPU_SECONDS_PER_DECISION_FIELD_NUMBER: _ClassVar[int]
    WALL_SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    cpu_seconds_left: float
    cpu_seconds_per_decision: float
    wall_seconds_left: float
    def __init__(self, cpu_seconds_left: _Optional[float] = ..., cpu_seconds_per_decision: _Optional[float] = ..., wall_seconds_left: _Optional[float] = ...) -> None: ...

class State(_message.Message):
    __slots__ = ("cash", "positions", "sites", "mover", "seat", "decision", "turns", "out", "rolled_six", "lines", "served", "just_built", "stay", "project", "auction")
    CASH_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    SITES_FIELD_NUMBER: _ClassVar[int]
    MOVER_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    ROLLED_SIX_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    SERVED_FIELD_NUMBER: _ClassVar[int]
    JUST_BUILT_FIELD_NUMBER: _ClassVar[int]
    STAY_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    AUCTION_FIELD_NUMBER: _ClassVar[int]
    cash: _containers.RepeatedScalarFieldContainer[int]
    positions: _containers.RepeatedScalarFieldContainer[int]
    sites: _containers.RepeatedCompositeFieldContainer[Site]
    mover: int
    seat: int
    decision: DecisionKind
    turns: int
    out: _containers.RepeatedScalarFieldContainer[int]
    rolled_six: bool
    lines: _containers.RepeatedScalarFieldContainer[Line]
    served: _containers.RepeatedScalarFieldContainer[str]
    just_built: str
    stay: Stay
    project: Project
    auction: Auction
    def __init__(self, cash: _Optional[_Iterable[int]] = ..., positions: _Optional[_Iterable[int]] = ..., sites: _Optional[_Iterable[_Union[Site, _Mapping]]] = ..., mover: _Optional[int] = ..., seat: _Optional[int] = ..., decision: _Optional[_Union[DecisionKind, str]] = ..., turns: _Optional[int] = ..., out: _Optional[_Iterable[int]] = ..., rolled_six: bool = ..., lines: _Optional[_Iterable[_Union[Line, str]]] = ..., served: _Optional[_Iterable[str]] = ..., just_built: _Optional[str] = ..., stay: _Optional[_Union[Stay, _Mapping]] = ..., project: _Optional[_Union[Project, _Mapping]] = ..., auction: _Optional[_Union[Auction, _Mapping]] = ...) -> None: ...

class Site(_message.Message):
    __slots__ = ("hotel", "owner", "built", "entrances", "night", "worth")
    HOTEL_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    BUILT_FIELD_NUMBER: _ClassVar[int]
    ENTRANCES_FIELD_NUMBER: _ClassVar[int]
    NIGHT_FIELD_NUMBER: _ClassVar[int]
    WORTH_FIELD_NUMBER: _ClassVar[int]
    hotel: str
    owner: int
    built: int
    entrances: _containers.RepeatedScalarFieldContainer[int]
    night: int
    worth: int
    def __init__(self, hotel: _Optional[str] = ..., owner: _Optional[int] = ..., built: _Optional[int] = ..., entrances: _Optional[_Iterable[int]] = ..., night: _Optional[int] = ..., worth: _Optional[int] = ...) -> None: ...

class Stay(_message.Message):
    __slots__ = ("hotel", "owed")
    HOTEL_FIELD_NUMBER: _ClassVar[int]
    OWED_FIELD_NUMBER: _ClassVar[int]
    hotel: str
    owed: int
    def __init__(self, hotel: _Optional[str] = ..., owed: _Optional[int] = ...) -> None: ...

class Project(_message.Message):
    __slots__ = ("hotel", "buildings", "bill")
    HOTEL_FIELD_NUMBER: _ClassVar[int]
    BUILDINGS_FIELD_NUMBER: _ClassVar[int]
    BILL_FIELD_NUMBER: _ClassVar[int]
    hotel: str
    buildings: int
    bill: int
    def __init__(self, hotel: _Optional[str] = ..., buildings: _Optional[int] = ..., bill: _Optional[int] = ...) -> None: ...

class Auction(_message.Message):
    __slots__ = ("hotel", "bidders", "leader", "high_bid")
    HOTEL_FIELD_NUMBER: _ClassVar[int]
    BIDDERS_FIELD_NUMBER: _ClassVar[int]
    LEADER_FIELD_NUMBER: _ClassVar[int]
    HIGH_BID_FIELD_NUMBER: _ClassVar[int]
    hotel: str
    bidders: _containers.RepeatedScalarFieldContainer[int]
    leader: int
    high_bid: int
    def __init__(self, hotel: _Optional[str] = ..., bidders: _Optional[_Iterable[int]] = ..., leader: _Optional[int] = ..., high_bid: _Optional[int] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("reason", "turns", "places", "cash", "worth")
    REASON_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    CASH_FIELD_NUMBER: _ClassVar[int]
    WORTH_FIELD_NUMBER: _ClassVar[int]
    reason: str
    turns: int
    places: _containers.RepeatedScalarFieldContainer[int]
    cash: _containers.RepeatedScalarFieldContainer[int]
    worth: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, reason: _Optional[str] = ..., turns: _Optional[int] = ..., places: _Optional[_Iterable[int]] = ..., cash: _Optional[_Iterable[int]] = ..., worth: _Optional[_Iterable[int]] = ...) -> None: ...

class Ruleset(_message.Message):
    __slots__ = ("name", "starting_cash", "salary", "bid_step", "max_turns", "claims", "planning_die", "bank_line_after", "town_hall_line_after", "spaces", "hotels")
    NAME_FIELD_NUMBER: _ClassVar[int]
    STARTING_CASH_FIELD_NUMBER: _ClassVar[int]
    SALARY_FIELD_NUMBER: _ClassVar[int]
    BID_STEP_FIELD_NUMBER: _ClassVar[int]
    MAX_TURNS_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    PLANNING_DIE_FIELD_NUMBER: _ClassVar[int]
    BANK_LINE_AFTER_FIELD_NUMBER: _ClassVar[int]
    TOWN_HALL_LINE_AFTER_FIELD_NUMBER: _ClassVar[int]
    SPACES_FIELD_NUMBER: _ClassVar[int]
    HOTELS_FIELD_NUMBER: _ClassVar[int]
    name: str
    starting_cash: int
    salary: int
    bid_step: int
    max_turns: int
    claims: str
    planning_die: _containers.RepeatedScalarFieldContainer[str]
    bank_line_after: int
    town_hall_line_after: int
    spaces: _containers.RepeatedCompositeFieldContainer[Space]
    hotels: _containers.RepeatedCompositeFieldContainer[Hotel]
    def __init__(self, name: _Optional[str] = ..., starting_cash: _Optional[int] = ..., salary: _Optional[int] = ..., bid_step: _Optional[int] = ..., max_turns: _Optional[int] = ..., claims: _Optional[str] = ..., planning_die: _Optional[_Iterable[str]] = ..., bank_line_after: _Optional[int] = ..., town_hall_line_after: _Optional[int] = ..., spaces: _Optional[_Iterable[_Union[Space, _Mapping]]] = ..., hotels: _Optional[_Iterable[_Union[Hotel, _Mapping]]] = ...) -> None: ...

class Space(_message.Message):
    __slots__ = ("kind", "left", "right")
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    left: str
    right: str
    def __init__(self, kind: _Optional[str] = ..., left: _Optional[str] = ..., right: _Optional[str] = ...) -> None: ...

class Hotel(_message.Message):
    __slots__ = ("id", "name", "land", "compulsory", "entrance", "buildings", "facilities", "first_entrance")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    LAND_FIELD_NUMBER: _ClassVar[int]
    COMPULSORY_FIELD_NUMBER: _ClassVar[int]
    ENTRANCE_FIELD_NUMBER: _ClassVar[int]
    BUILDINGS_FIELD_NUMBER: _ClassVar[int]
    FACILITIES_FIELD_NUMBER: _ClassVar[int]
    FIRST_ENTRANCE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    land: int
    compulsory: int
    entrance: int
    buildings: _containers.RepeatedCompositeFieldContainer[Phase]
    facilities: Phase
    first_entrance: int
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., land: _Optional[int] = ..., compulsory: _Optional[int] = ..., entrance: _Optional[int] = ..., buildings: _Optional[_Iterable[_Union[Phase, _Mapping]]] = ..., facilities: _Optional[_Union[Phase, _Mapping]] = ..., first_entrance: _Optional[int] = ...) -> None: ...

class Phase(_message.Message):
    __slots__ = ("cost", "stars", "night")
    COST_FIELD_NUMBER: _ClassVar[int]
    STARS_FIELD_NUMBER: _ClassVar[int]
    NIGHT_FIELD_NUMBER: _ClassVar[int]
    cost: int
    stars: int
    night: int
    def __init__(self, cost: _Optional[int] = ..., stars: _Optional[int] = ..., night: _Optional[int] = ...) -> None: ...
