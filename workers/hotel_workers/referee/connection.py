"""The referee's end of one bot's stream: a gRPC server that serves nobody else."""

import asyncio
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

import grpc
from google.protobuf.message import DecodeError

from hotel_proto import MAX_BOT_MESSAGE_BYTES, METHOD, SERVICE
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.launching import LaunchError

_SPARE_STREAMS: Final = 4
_OPTIONS: Final = (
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


def read_message(data: bytes) -> pb.BotMessage | None:
    """None if the bytes are not a message that a bot may send."""
    try:
        return pb.BotMessage.FromString(data) if len(data) <= MAX_BOT_MESSAGE_BYTES else None
    except DecodeError:
        return None


class Connection:
    """Nothing here has a time limit: the bot's player calls `hang_up` when time is up, which ends any wait.

    The stream is read only when a message is due, so a bot that floods it fills only its own buffers.
    """

    def __init__(self, socket: Path | None) -> None:
        """Listen on a Unix socket, which is the bot's identity, or else on loopback TCP with a secret."""
        self.secret = "" if socket else secrets.token_hex(16)
        self.hello: asyncio.Future[bytes | None] = asyncio.get_running_loop().create_future()
        """The bot's first message. None after `hang_up`."""
        self.ended = False
        self._stream: grpc.aio.ServicerContext[Any, Any] | None = None
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._hung_up = False
        self._asking: asyncio.Timeout | None = None
        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
        methods = {METHOD: grpc.stream_stream_rpc_method_handler(self._play)}
        self._server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler(SERVICE, methods)], options=_OPTIONS
        )
        try:
            port = self._server.add_insecure_port(f"unix:{socket}" if socket else "127.0.0.1:0")
        except RuntimeError as error:
            raise LaunchError(f"The referee cannot listen on {socket or 'loopback'}: {error}") from None
        self.address: Path | str = socket or f"127.0.0.1:{port}"

    async def open(self) -> None:
        await self._server.start()

    def tell(self, message: pb.RefereeMessage) -> None:
        self._outbox.put_nowait(message.SerializeToString())

    async def ask(self, message: pb.RefereeMessage) -> bytes | None:
        """The bot's reply, or None after `hang_up`. Only for a bot that has said hello."""
        if self._hung_up:
            return None
        try:
            async with asyncio.timeout(None) as self._asking:
                reply = await self._exchange(message.SerializeToString())
        except TimeoutError:
            return None
        finally:
            self._asking = None
        return None if self._hung_up else reply

    async def _exchange(self, question: bytes) -> bytes:
        """In the asker's own task: going through the handler's would cost two more turns of the loop."""
        assert self._stream is not None
        await self._outbox.join()
        with suppress(grpc.aio.BaseError):
            if not self.ended:
                await self._stream.write(question)
                if isinstance(reply := await self._stream.read(), bytes):
                    return reply
        # The bot has gone. Its player finds out why, and hangs up.
        self._outbox.put_nowait(None)
        return await asyncio.Future[bytes]()

    def hang_up(self) -> None:
        """End the stream once all that was told has been sent."""
        if self._hung_up:
            return
        self._hung_up = True
        self._outbox.put_nowait(None)
        self._greet(None)
        if self._asking:
            self._asking.reschedule(0)

    async def close(self) -> None:
        self.hang_up()
        await self._server.stop(0)

    def _greet(self, data: bytes | None) -> None:
        if not self.hello.done():
            self.hello.set_result(data)

    def _admits(self, first: bytes) -> bool:
        message = read_message(first)
        offered = message.hello.secret if message else ""
        return not self.secret or secrets.compare_digest(offered.encode(), self.secret.encode())

    async def _play(self, _requests: object, context: "grpc.aio.ServicerContext[Any, Any]") -> None:
        data = await context.read()
        if not isinstance(data, bytes):
            return
        if self._stream is not None or not self._admits(data):
            await context.abort(
                grpc.StatusCode.PERMISSION_DENIED, "This seat is taken, or the secret is wrong."
            )
        self._stream = context
        self._greet(data)
        try:
            while (message := await self._outbox.get()) is not None:
                await context.write(message)
                self._outbox.task_done()
        except grpc.aio.BaseError:
            pass  # The bot has gone. Its player finds out why.
        finally:
            self.ended = True
