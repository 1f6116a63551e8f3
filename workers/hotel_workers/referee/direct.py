"""A connection that the referee's own thread drives, through the layer beneath gRPC's public API.

The public servers wake a further thread for each read and each write. Here a question and its answer are one
batch of operations, and the referee waits for it on the completion queue itself.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Final

import grpc

from hotel_proto import METHOD, SERVICE
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.referee.connection import OPTIONS, REFUSAL, Connection
from hotel_workers.referee.public import PublicConnection

_PATH: Final = f"/{SERVICE}/{METHOD}".encode()
_WAIT_SECONDS: Final = 0.005
"""How long a connection goes on before it lets the event loop, and so the watch over every bot, run."""
_CLOSING_SECONDS: Final = 10.0
_EVENTS_AT_ONCE: Final = 16

_Handler = Callable[[Any], None]
"""Takes the event that gRPC reports when a request or a batch is done."""


def listen(socket: Path | None) -> Connection:
    with suppress(AttributeError, ImportError, TypeError, ValueError):
        return DirectConnection(socket)
    return PublicConnection(socket)


class DirectConnection(Connection):
    """Making one tries the private names that it uses, before it takes its address."""

    def __init__(self, socket: Path | None) -> None:
        core = self._core = import_module("grpc._cython.cygrpc")
        core.SendMessageOperation(b"", 0), core.ReceiveMessageOperation(0).message()
        self._opening(), self._status(grpc.StatusCode.OK), core.ReceiveCloseOnServerOperation(0)
        _ = core.Call.start_server_batch, core.RequestCallEvent.call_details, core.CallDetails.method
        self._accepted = core.CallError.ok
        self._queue, self._server = core.CompletionQueue(), core.Server(OPTIONS, False)
        self._server.register_completion_queue(self._queue)
        self._due = 0
        """How many events gRPC still owes."""
        self._listening = self._hung_up = self._ended = False
        self._yielded_at = time.monotonic()
        self._call: Any = None
        self._received: bytes | None = None
        self._outbox: deque[tuple[tuple[object, ...], _Handler]] = deque()
        """Batches for the bot's call. gRPC takes one message at a time, so only the first is under way."""
        super().__init__(socket, lambda address: self._server.add_http2_port(address.encode()))

    async def open(self) -> None:
        self._server.start()
        self._listening = True
        self._await_call()

    async def hello(self) -> bytes | None:
        return await self._next_message()

    def tell(self, message: pb.RefereeMessage) -> None:
        self._post(self._sent, self._core.SendMessageOperation(message.SerializeToString(), 0))

    async def ask(self, message: pb.RefereeMessage) -> bytes | None:
        question = self._core.SendMessageOperation(message.SerializeToString(), 0)
        self._post(self._answered, question, self._core.ReceiveMessageOperation(0))
        return await self._next_message()

    def has_ended(self) -> bool:
        for _ in range(_EVENTS_AT_ONCE):
            if not self._handle_event(0.0):
                break
        return self._ended

    def hang_up(self) -> None:
        self._post(self._sent, self._status(grpc.StatusCode.OK))
        self._hung_up = True

    async def close(self) -> None:
        self._hung_up = True
        if self._listening:
            self._listening = False
            self._server.shutdown(self._queue, _ignore)
            self._due += 1
            self._server.cancel_all_calls()
            self._outbox.clear()
            # The server waits for its calls, and a call lives for as long as anything refers to it.
            self._call = None
            while self._due and self._handle_event(time.time() + _CLOSING_SECONDS):
                pass
            if not self._due:
                self._server.destroy()

    async def _next_message(self) -> bytes | None:
        """If the bot has gone this waits on: its player finds out why, and hangs up."""
        while self._received is None and not self._hung_up:
            self._handle_event(time.time() + _WAIT_SECONDS)
            if time.monotonic() - self._yielded_at > _WAIT_SECONDS:
                await asyncio.sleep(0)
                self._yielded_at = time.monotonic()
        received, self._received = self._received, None
        return None if self._hung_up else received

    def _handle_event(self, deadline: float) -> bool:
        event = self._queue.poll(deadline)
        if event.tag is None:
            return False
        self._due -= 1
        if self._listening:
            event.tag(event)
        return True

    def _start(self, call: Any, then: _Handler, *operations: object) -> None:
        if call.start_server_batch(operations, then) == self._accepted:
            self._due += 1

    def _await_call(self) -> None:
        if self._server.request_call(self._queue, self._queue, self._called) == self._accepted:
            self._due += 1

    def _called(self, event: Any) -> None:
        self._await_call()
        if not event.success:
            return
        call = event.call
        if event.call_details.method != _PATH:
            self._turn_away(call, grpc.StatusCode.UNIMPLEMENTED, "Method not found!")
        else:
            receive = self._core.ReceiveMessageOperation(0)
            self._start(call, lambda _: self._greeted(call, receive.message()), receive)

    def _greeted(self, call: Any, first: bytes | None) -> None:
        if first is None:
            self._turn_away(call, grpc.StatusCode.OK)
        elif self._call is not None or self._hung_up or not self.admits(first):
            self._turn_away(call, grpc.StatusCode.PERMISSION_DENIED, REFUSAL)
        else:
            self._call, self._received = call, first
            self._start(call, self._closed, self._core.ReceiveCloseOnServerOperation(0))
            self._post(self._sent, self._opening())

    def _turn_away(self, call: Any, code: grpc.StatusCode, reason: str = "") -> None:
        closing = self._core.ReceiveCloseOnServerOperation(0)
        self._start(call, _ignore, self._opening(), self._status(code, reason), closing)

    def _post(self, then: _Handler, *operations: object) -> None:
        if self._call is None or self._hung_up or self._ended:
            return
        self._outbox.append((operations, then))
        if len(self._outbox) == 1:
            self._start(self._call, then, *operations)

    def _sent(self, _event: Any) -> None:
        self._outbox.popleft()
        if self._outbox:
            operations, then = self._outbox[0]
            self._start(self._call, then, *operations)

    def _answered(self, event: Any) -> None:
        self._received = event.batch_operations[-1].message()
        self._sent(event)
        if self._received is None:
            self._post(self._sent, self._status(grpc.StatusCode.OK))
            self._ended = True

    def _closed(self, _event: Any) -> None:
        self._ended = True

    def _opening(self) -> object:
        return self._core.SendInitialMetadataOperation(None, 0)

    def _status(self, code: grpc.StatusCode, reason: str = "") -> object:
        return self._core.SendStatusFromServerOperation(None, code.value[0], reason.encode(), 0)


def _ignore(_event: Any) -> None:
    """For a batch whose end changes nothing."""
