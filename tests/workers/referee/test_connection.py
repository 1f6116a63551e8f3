"""The referee's end of a bot's stream."""

import asyncio

import grpc
import pytest
from msgspec.structs import replace

from hotel_proto.v1 import referee_pb2 as pb
from hotel_workers.launching import LaunchError
from hotel_workers.referee.connection import Connection
from tests.workers.referee.helpers import GENEROUS_LIMITS, fault_kinds, play, program, raw_source, sdk_source


def test_an_address_that_cannot_be_listened_on_is_named(tmp_path):
    async def listen():
        Connection(tmp_path / "missing" / "referee")

    with pytest.raises(LaunchError, match=r"cannot listen on .*missing"):
        asyncio.run(listen())


@pytest.mark.parametrize("queued", [0, 200], ids=["never-answers", "never-reads"])
def test_aborting_ends_a_request_to_a_bot_that_is_still_connected(tmp_path, queued):
    async def request_and_abort():
        connection = Connection(tmp_path / "referee")
        await connection.open()
        async with grpc.aio.insecure_channel(f"unix:{connection.address}") as channel:
            stream = channel.stream_stream("/hotel.v1.Referee/Play")()
            await stream.write(b"hello")
            assert await connection.receive_hello() == b"hello"
            for _ in range(queued):
                connection.send(pb.RefereeMessage(game_end=pb.GameEnd(steps=["x" * 100_000])))
            request = asyncio.create_task(connection.request(pb.RefereeMessage()))
            await asyncio.sleep(0.2)
            assert not request.done()
            await connection.abort()
            return await request

    assert asyncio.run(asyncio.wait_for(request_and_abort(), 60)) is None


def test_a_sitting_with_a_good_bot_one_that_hangs_and_one_that_leaves():
    good = program(sdk_source(end_game="print('ended')"))
    hanging = program(sdk_source("time.sleep(600)"))
    leaving = program(raw_source("send(HELLO); decision(); send(None); list(stream)"))
    limits = replace(GENEROUS_LIMITS, wall_factor=1, game_seconds=2, wall_slack_seconds=1)
    (game,) = play(good, hanging, leaving, limits=limits)
    assert [(fault.seat, fault.kind) for fault in game.faults] == [(1, "timeout"), (2, "crash")]
    assert game.logs[0].output == "ended\n"


def test_a_call_that_is_no_hello_does_not_take_the_seat():
    script = """
        try:
            channel.unary_unary("/hotel.v1.Referee/Other")(HELLO)
        except grpc.RpcError as error:
            print(error.code().name)
        print(list(channel.stream_stream("/hotel.v1.Referee/Play")(iter([]))))
        send(HELLO)
        while asked := decision():
            answer(asked.number, asked.actions[0].text)
    """
    (game,) = play(program(raw_source(script)))
    assert fault_kinds([game]) == [[]]
    assert game.logs[0].thoughts[0].output == "UNIMPLEMENTED\n[]\n"
