"""The referee's two ways to a bot: through gRPC's private layer, and through its public API."""

import asyncio
import gc
import types
import weakref

import pytest
from grpc._cython import cygrpc
from msgspec.structs import replace

from hotel_workers.launching import LaunchError
from hotel_workers.referee import direct
from tests.workers.referee.rig import PATIENT, kinds, play, program, raw_source, sdk_source


@pytest.fixture(params=["DirectConnection", "PublicConnection"])
def way(request, monkeypatch):
    if request.param == "PublicConnection":
        changed = types.SimpleNamespace(**vars(cygrpc) | {"Server": lambda options, xds, more: None})
        monkeypatch.setattr(direct, "import_module", lambda name: changed)
    return request.param


def test_the_public_api_is_used_only_if_grpc_has_changed_and_nothing_outlives_its_close(way, tmp_path):
    async def open_and_close():
        connection = direct.listen(tmp_path / "referee")
        await connection.open()
        await connection.close()
        return type(connection).__name__, weakref.ref(connection)

    name, left = asyncio.run(open_and_close())
    gc.collect()
    assert name == way
    assert way == "PublicConnection" or left() is None


def test_a_place_that_cannot_be_listened_on_is_named(way, tmp_path):
    async def listen():
        direct.listen(tmp_path / "missing" / "referee")

    with pytest.raises(LaunchError, match=r"cannot listen on .*missing"):
        asyncio.run(listen())


def test_a_sitting_with_a_good_bot_one_that_hangs_and_one_that_leaves(way):
    good = program(sdk_source(end_game="print('ended')"))
    hanging = program(sdk_source("time.sleep(600)"))
    leaving = program(raw_source("send(HELLO); decision(); send(None); list(stream)"))
    limits = replace(PATIENT, wall_factor=1, game_seconds=2, wall_slack_seconds=1)
    (game,) = play(good, hanging, leaving, limits=limits)
    assert [(fault.seat, fault.kind) for fault in game.faults] == [(1, "timeout"), (2, "crash")]
    assert game.logs[0].output == "ended\n"


def test_a_call_that_is_no_hello_does_not_take_the_seat(way):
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
    assert kinds([game]) == [[]]
    assert game.logs[0].thoughts[0].output == "UNIMPLEMENTED\n[]\n"
