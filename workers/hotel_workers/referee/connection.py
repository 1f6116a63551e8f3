"""The referee's end of one bot's stream: a gRPC server for that bot alone."""

import asyncio
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Final

import grpc
from google.protobuf.message import DecodeError

from hotel_proto import MAX_BOT_MESSAGE_BYTES, METHOD, SERVICE
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.launching import LaunchError

_MAX_STREAMS: Final = 4
_SERVER_OPTIONS: Final = (
    # Above the protocol's limit, so that we can tell a bot when its message is a little too long.
    ("grpc.max_receive_message_length", 4 * MAX_BOT_MESSAGE_BYTES),
    ("grpc.max_allowed_incoming_connections", _MAX_STREAMS),
    ("grpc.max_concurrent_streams", _MAX_STREAMS),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.so_reuseport", 0),
    # No compression, because a small compressed message could expand to gigabytes.
    ("grpc.compression_enabled_algorithms_bitset", 1),
)


def parse_message(data: bytes) -> pb.BotMessage | None:
    """Return None if the bytes are not a message that a bot may send."""
    try:
        return pb.BotMessage.FromString(data) if len(data) <= MAX_BOT_MESSAGE_BYTES else None
    except DecodeError:
        return None


class Connection:
    """No method has a time-out. The session calls `abort` when time is up, which ends any wait.

    The stream is read only when a message is due, so a bot that floods it fills only its own buffers.
    """

    def __init__(self, socket: Path | None) -> None:
        """Listen on a Unix socket, which identifies the bot, or else on loopback TCP with a secret."""
        self.secret = "" if socket else secrets.token_hex(16)
        self.has_ended = False
        """Whether the bot's stream is over."""
        self._hello: asyncio.Future[bytes | None] = asyncio.get_running_loop().create_future()
        self._stream: grpc.aio.ServicerContext[bytes, bytes] | None = None
        self._last_write: asyncio.Task[None] | None = None
        self._finished, self._aborted = asyncio.Event(), asyncio.Event()
        self._stopping: asyncio.Task[None] | None = None
        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
        methods = {METHOD: grpc.stream_stream_rpc_method_handler(self._handle_stream)}
        self._server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler(SERVICE, methods)], options=_SERVER_OPTIONS
        )
        try:
            port = self._server.add_insecure_port(f"unix:{socket}" if socket else "127.0.0.1:0")
        except RuntimeError:
            raise LaunchError(f"The referee cannot listen on {socket or 'loopback'}.") from None
        self.address: Path | str = socket or f"127.0.0.1:{port}"

    async def open(self) -> None:
        await self._server.start()

    async def receive_hello(self) -> bytes | None:
        """Return the bot's first message, or None after `abort`."""
        return await self._hello

    def send(self, message: pb.RefereeMessage) -> None:
        """Queue a message that needs no response. A bot that does not read cannot hold the referee up."""
        self._last_write = asyncio.create_task(self._write(message, after=self._last_write))

    async def request(self, message: pb.RefereeMessage) -> bytes | None:
        """Return the response of a bot that has said hello, or None after `abort`."""
        await self._write(message, after=self._last_write)
        if self._stream and not self.has_ended:
            with suppress(grpc.aio.BaseError):
                if isinstance(response := await self._stream.read(), bytes):
                    return None if self._stopping else response
        # The bot has gone. Wait until the session has found out why, and aborts.
        self.finish()
        await self._aborted.wait()
        return None

    async def _write(self, message: pb.RefereeMessage, after: asyncio.Task[None] | None) -> None:
        if after:
            await after  # gRPC takes one write at a time.
        if self._stream and not self.has_ended:
            with suppress(grpc.aio.BaseError):  # The bot has gone, and the session finds out why.
                await self._stream.write(message.SerializeToString())

    def finish(self) -> None:
        """End the stream once the queued messages have been sent."""
        self._finished.set()

    def abort(self) -> asyncio.Task[None]:
        """Stop the server now, which ends every wait. Await the result to know that it has stopped."""
        self._aborted.set()
        self.finish()
        if not self._hello.done():
            self._hello.set_result(None)
        self._stopping = self._stopping or asyncio.create_task(self._server.stop(0))
        return self._stopping

    async def _handle_stream(
        self, _requests: object, stream: "grpc.aio.ServicerContext[bytes, bytes]"
    ) -> None:
        hello = await stream.read()
        if not isinstance(hello, bytes):
            return
        if self._hello.done() or not self._has_secret(hello):
            await stream.abort(
                grpc.StatusCode.PERMISSION_DENIED, "This seat is taken, or the secret is wrong."
            )
        self._stream = stream
        self._hello.set_result(hello)
        # Requests use the stream from the game's own task, which saves two turns of the event loop.
        try:
            await self._finished.wait()
            if self._last_write:
                await asyncio.shield(self._last_write)
        finally:
            self.has_ended = True

    def _has_secret(self, hello: bytes) -> bool:
        message = parse_message(hello)
        offered = message.hello.secret if message else ""
        return not self.secret or secrets.compare_digest(offered.encode(), self.secret.encode())
