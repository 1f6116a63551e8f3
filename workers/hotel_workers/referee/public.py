"""A connection through gRPC's public asyncio API, for a grpcio whose layer beneath is not as we know it."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc

from hotel_proto import METHOD, SERVICE
from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.referee.connection import OPTIONS, REFUSAL, Connection


class PublicConnection(Connection):
    def __init__(self, socket: Path | None) -> None:
        self._hello: asyncio.Future[bytes | None] = asyncio.get_running_loop().create_future()
        self._ended = False
        self._stream: grpc.aio.ServicerContext[Any, Any] | None = None
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._hung_up = False
        self._asking: asyncio.Timeout | None = None
        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
        methods = {METHOD: grpc.stream_stream_rpc_method_handler(self._play)}
        self._server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler(SERVICE, methods)], options=OPTIONS
        )
        super().__init__(socket, self._server.add_insecure_port)

    async def open(self) -> None:
        await self._server.start()

    async def hello(self) -> bytes | None:
        return await self._hello

    def tell(self, message: pb.RefereeMessage) -> None:
        self._outbox.put_nowait(message.SerializeToString())

    async def ask(self, message: pb.RefereeMessage) -> bytes | None:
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
            if not self._ended:
                await self._stream.write(question)
                if isinstance(reply := await self._stream.read(), bytes):
                    return reply
        # The bot has gone. Its player finds out why, and hangs up.
        self._outbox.put_nowait(None)
        return await asyncio.Future[bytes]()

    def has_ended(self) -> bool:
        return self._ended

    def hang_up(self) -> None:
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
        if not self._hello.done():
            self._hello.set_result(data)

    async def _play(self, _requests: object, context: "grpc.aio.ServicerContext[Any, Any]") -> None:
        data = await context.read()
        if not isinstance(data, bytes):
            return
        if self._stream is not None or not self.admits(data):
            await context.abort(grpc.StatusCode.PERMISSION_DENIED, REFUSAL)
        self._stream = context
        self._greet(data)
        try:
            while (message := await self._outbox.get()) is not None:
                await context.write(message)
                self._outbox.task_done()
        except grpc.aio.BaseError:
            pass  # The bot has gone. Its player finds out why.
        finally:
            self._ended = True
