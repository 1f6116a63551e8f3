"""A bot's gRPC stream to its referee, as bytes.

gRPC's public API passes each message between three threads, which costs more than all the rest of a decision.
So the stream is driven from the bot's own thread through the layer beneath, wherever that is as we know it.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, Final, Protocol

import grpc

from hotel_proto import METHOD, SERVICE

_PATH: Final = f"/{SERVICE}/{METHOD}"
_OPTIONS: Final = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.http2.bdp_probe", 0),
)
_ENDING: Final = "ending"
_LAST_WITH_OWN_POLLING: Final = (1, 86)
"""Of the releases of grpcio that were tried. One without the switch would complain in each bot's log."""


class BrokenStreamError(Exception):
    """The stream did not end in good order. The message is gRPC's."""


class Stream(Protocol):
    def exchange(self, message: bytes | None) -> bytes | None:
        """Send the message, if there is one, and wait for the referee's next. None once it has no more."""


def dial(address: str) -> Stream:
    if tuple(map(int, grpc.__version__.split(".")[:2])) <= _LAST_WITH_OWN_POLLING:
        # The thread that waits for a message then reads the socket itself, and no other has to wake it.
        os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")
    channel = grpc.insecure_channel(address, _OPTIONS)
    with suppress(AttributeError, ImportError, TypeError, ValueError):
        return DirectStream(channel)
    return PublicStream(channel)


class PublicStream:
    def __init__(self, channel: grpc.Channel) -> None:
        self._channel = channel
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        play: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(_PATH)
        self._inbox: Iterator[bytes] = play(iter(self._outbox.get, None))

    def exchange(self, message: bytes | None) -> bytes | None:
        if message is not None:
            self._outbox.put(message)
        try:
            received = next(self._inbox, None)
        except grpc.RpcError as error:
            raise BrokenStreamError(error.details()) from None
        if received is None:
            self._outbox.put(None)
        return received


class DirectStream:
    """Making one tries every private name that it uses, and sends no message: a failure costs no seat."""

    def __init__(self, channel: Any) -> None:
        core = import_module("grpc._cython.cygrpc")
        self._channel = channel
        self._send, self._receive = core.SendMessageOperation, core.ReceiveMessageOperation
        self._status = core.ReceiveStatusOnClientOperation(0)
        self._send(b"", 0), self._receive(0).message(), self._status.code(), self._status.details()
        self._ended = False
        # The arguments that are None: host, deadline, metadata and credentials.
        self._call = channel._channel.segregated_call(
            0, _PATH.encode(), None, None, None, None, [((self._status,), _ENDING)]
        )
        self._perform(core.SendInitialMetadataOperation(None, 0))
        self._also: tuple[object, ...] = (core.ReceiveInitialMetadataOperation(0),)

    def exchange(self, message: bytes | None) -> bytes | None:
        receive, also, self._also = self._receive(0), self._also, ()
        sent = () if message is None else (self._send(message, 0),)
        received: bytes | None = receive.message() if self._perform(*sent, *also, receive) else None
        if received is None:
            while not self._ended:
                self._ended = self._call.next_event().tag is _ENDING
            if self._status.code() != grpc.StatusCode.OK.value[0]:
                raise BrokenStreamError(self._status.details())
        return received

    def _perform(self, *operations: object) -> bool:
        """False if the call is over."""
        if not self._call.operate(operations, None):
            return False
        while self._call.next_event().tag is _ENDING:
            self._ended = True
        return True
