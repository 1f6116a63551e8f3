"""Rulesets as messages, and back."""

from functools import lru_cache

from google.protobuf.message import Message

from hotel_engine import Ruleset, ruleset_from_dict, ruleset_to_dict
from hotel_proto.v1 import referee_pb2 as pb


@lru_cache(maxsize=8)
def ruleset_message(ruleset: Ruleset) -> pb.Ruleset:
    return pb.Ruleset(**ruleset_to_dict(ruleset))


def ruleset_of(message: pb.Ruleset) -> Ruleset:
    return _read(message.SerializeToString())


@lru_cache(maxsize=8)
def _read(data: bytes) -> Ruleset:
    return ruleset_from_dict(_table(pb.Ruleset.FromString(data)))


def _table(message: Message) -> dict[str, object]:
    """The message's fields are the keys of a ruleset file."""
    return {
        field.name: _plain(getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def _plain(value: object) -> object:
    if isinstance(value, Message):
        return _table(value)
    if isinstance(value, str | int):
        return value
    return [_plain(item) for item in value]  # type: ignore[attr-defined]
