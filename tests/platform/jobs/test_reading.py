"""The largest honest reports are taken, and larger or stranger ones cost little."""

import io
import resource
from contextlib import contextmanager
from itertools import repeat

import msgspec
import psutil
import pytest

from hotel_contracts.jobs import FaultReport, GameReport, MatchReport, SeatLog
from hotel_contracts.limits import MIB
from hotel_engine import FaultKind
from hotel_platform.jobs import reading
from hotel_platform.matches.models import Game, SeatRecord
from hotel_platform.matches.packing import unpack_seat
from hotel_workers.referee.journal import Journal
from tests.platform.playing import match_report


@contextmanager
def memory_cap(mib):
    """This process may take that much more for its heap, and no more."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + mib * MIB, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


@pytest.fixture
def held(arena):
    job = arena.match(*arena.house("random", "builder") * 2, deals=2).job_id
    order = arena.worker.claim(job)

    def send(body, length=None):
        stream = io.BytesIO(body)
        answer = arena.api().post(
            f"/api/v1/worker/jobs/{job}/{order.attempt}/report/",
            content_type="application/json",
            headers={"Authorization": f"Worker {arena.worker.token}"},
            CONTENT_LENGTH=str(length or len(body)),
            **{"wsgi.input": stream},
        )
        return answer, stream.tell()

    return order, send


def fullest_log(order):
    """All that a referee keeps of a bot that prints control characters and is asked without end."""
    journal = Journal(order.limits.log_kib * 1024)
    journal.write(b"\x01" * 2 * MIB)
    for _ in range(25_000):
        journal.record(1_999_999, 86_399.99999, 86_399.99999)
    return journal.close_game()


def test_four_bots_with_full_logs_of_control_characters_are_accepted(held):
    order, send = held
    report = match_report(order, lambda *_: [FaultReport(0, 0, FaultKind.CRASH, "\x01" * 4000)])
    log = fullest_log(order)
    for game in report.games[::2]:
        game.logs[:] = [log] * 4
    body = msgspec.json.encode(report)
    assert len(body) > 100 * MIB
    with memory_cap(300):
        assert send(body)[0].status_code == 204
    assert unpack_seat(SeatRecord.objects.order_by("pk").first().data).log == log


def test_a_report_that_is_decoded_game_by_game_gives_the_same_result(held, monkeypatch):
    order, send = held
    monkeypatch.setattr(reading, "_FEW_STRINGS", 0)
    assert reading._PackedGame.__struct_fields__ == GameReport.__struct_fields__
    assert send(msgspec.json.encode(match_report(order)))[0].status_code == 204
    assert Game.objects.count() == 8


def test_millions_of_steps_are_decoded_in_little_memory(held, rf):
    order, _ = held
    step = match_report(order).games[0].steps[0]
    games = list(repeat(GameReport(0, 0, [step] * 300_000, [], [SeatLog()] * 4), 8))
    request = rf.post("/", msgspec.json.encode(MatchReport(games)), content_type="application/json")
    with memory_cap(100):
        assert reading.read_report(request, order) == MatchReport(games)


_GAME = b'{"type":"match","games":[{"sitting":0,"deal":0,"faults":[],'


@pytest.mark.parametrize(
    ("start", "part"), [(b"", b"["), (_GAME + b'"steps":[],"logs":[', b"{},")], ids=["deep", "many objects"]
)
def test_a_report_with_too_many_parts_is_refused_before_its_end(held, start, part):
    body = start + part * 20_000_000
    with memory_cap(50):
        answer, read = held[1](body)
    assert (answer.status_code, read < 2 * MIB) == (400, True)


def test_a_flood_of_strings_is_refused_in_little_memory(held):
    body = _GAME + b'"logs":[],"steps":[' + b'"ab",' * 3_000_000 + b'"ab"]}]}'
    with memory_cap(50):
        assert held[1](body)[0].status_code == 400


def test_a_report_longer_than_its_job_allows_is_not_read(held):
    answer, read = held[1](b"unread", length=1 << 30)
    assert (answer.status_code, read) == (413, 0)
