"""The referee's end of one bot's stream: a gRPC server that serves nobody else."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Final

from google.protobuf.message import DecodeError

from hotel_proto import MAX_BOT_MESSAGE_BYTES
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.launching import LaunchError

_SPARE_STREAMS: Final = 4
OPTIONS: Final = (
    # Somewhat over the protocol's limit, so that a message that is merely too long can be called so.
    ("grpc.max_receive_message_length", 4 * MAX_BOT_MESSAGE_BYTES),
    ("grpc.max_allowed_incoming_connections", _SPARE_STREAMS),
    ("grpc.max_concurrent_streams", _SPARE_STREAMS),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.so_reuseport", 0),
    # Identity only: a small compressed message could unpack to gigabytes.
    ("grpc.compression_enabled_algorithms_bitset", 1),
)
REFUSAL: Final = "This seat is taken, or the secret is wrong."


def read_message(data: bytes) -> pb.BotMessage | None:
    """None if the bytes are not a message that a bot may send."""
    try:
        return pb.BotMessage.FromString(data) if len(data) <= MAX_BOT_MESSAGE_BYTES else None
    except DecodeError:
        return None


class Connection(ABC):
    """Nothing here has a time limit: the bot's player calls `hang_up` when time is up, which ends any wait.

    The stream is read only when a message is due, so a bot that floods it fills only its own buffers.
    """

    def __init__(self, socket: Path | None, listen: Callable[[str], int]) -> None:
        """Listen on a Unix socket, which is the bot's identity, or else on loopback TCP with a secret."""
        self.secret = "" if socket else secrets.token_hex(16)
        try:
            port = listen(f"unix:{socket}" if socket else "127.0.0.1:0")
        except RuntimeError:
            port = 0
        if not port:
            raise LaunchError(f"The referee cannot listen on {socket or 'loopback'}.")
        self.address: Path | str = socket or f"127.0.0.1:{port}"

    def admits(self, first: bytes) -> bool:
        message = read_message(first)
        offered = message.hello.secret if message else ""
        return not self.secret or secrets.compare_digest(offered.encode(), self.secret.encode())

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    async def hello(self) -> bytes | None:
        """The bot's first message, or None after `hang_up`."""

    @abstractmethod
    def tell(self, message: pb.RefereeMessage) -> None:
        """Send a message that needs no reply, without waiting."""

    @abstractmethod
    async def ask(self, message: pb.RefereeMessage) -> bytes | None:
        """The bot's reply, or None after `hang_up`. Only for a bot that has said hello."""

    @abstractmethod
    def has_ended(self) -> bool:
        """Whether the bot's stream is over. To be called many times a second, which keeps it moving."""

    @abstractmethod
    def hang_up(self) -> None:
        """End the stream once all that was told has been sent."""

    @abstractmethod
    async def close(self) -> None: ...
