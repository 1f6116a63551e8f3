"""Converts rulesets to and from protocol messages."""

from functools import lru_cache

from google.protobuf.message import Message

from hotel_engine import Ruleset, ruleset_from_dict, ruleset_to_dict
from hotel_proto.v1 import referee_pb2 as pb


@lru_cache(maxsize=8)
def encode_ruleset(ruleset: Ruleset) -> pb.Ruleset:
    return pb.Ruleset(**ruleset_to_dict(ruleset))


def decode_ruleset(message: pb.Ruleset) -> Ruleset:
    return _decode_bytes(message.SerializeToString())


@lru_cache(maxsize=8)
def _decode_bytes(data: bytes) -> Ruleset:
    return ruleset_from_dict(_to_dict(pb.Ruleset.FromString(data)))


def _to_dict(message: Message) -> dict[str, object]:
    """The message's fields are the keys of a ruleset file."""
    return {
        field.name: _to_plain_value(getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def _to_plain_value(value: object) -> object:
    if isinstance(value, Message):
        return _to_dict(value)
    if isinstance(value, str | int):
        return value
    return [_to_plain_value(item) for item in value]  # type: ignore[attr-defined]
