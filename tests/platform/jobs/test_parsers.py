"""The largest valid reports are accepted, and invalid ones are refused without using much memory."""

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
from hotel_platform.jobs import parsers
from hotel_platform.matches.compression import decompress_seat_log
from hotel_platform.matches.models import SeatRecord
from hotel_workers.referee.logs import LogRecorder
from tests.platform.fake_worker import make_match_report


@contextmanager
def memory_cap(mib):
    """Limit the growth of this process's heap."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + mib * MIB, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


@pytest.fixture
def claimed_match(arena):
    job = arena.match(*arena.house("random", "builder") * 2, deals=2).job_id
    spec = arena.worker.claim(job)

    def send(body, length=None):
        stream = io.BytesIO(body)
        response = arena.api().post(
            f"/api/v1/worker/jobs/{job}/{spec.attempt}/report/",
            content_type="application/json",
            headers={"Authorization": f"Worker {arena.worker.token}"},
            CONTENT_LENGTH=str(length or len(body)),
            **{"wsgi.input": stream},
        )
        return response, stream.tell()

    return spec, send


def make_full_log(spec):
    """The largest log that a referee keeps: the most decisions, and output full of control characters."""
    journal = LogRecorder(spec.limits.log_kib * 1024)
    journal.write(b"\x01" * 2 * MIB)
    for _ in range(25_000):
        journal.record(1_999_999, 86_399.99999, 86_399.99999)
    return journal.close_game()


def test_four_bots_with_full_logs_of_control_characters_are_accepted(claimed_match):
    spec, send = claimed_match
    report = make_match_report(spec, lambda *_: [FaultReport(0, 0, FaultKind.CRASH, "\x01" * 4000)])
    log = make_full_log(spec)
    for game in report.games[::2]:
        game.logs[:] = [log] * 4
    body = msgspec.json.encode(report)
    assert len(body) > 100 * MIB
    with memory_cap(300):
        assert send(body)[0].status_code == 204
    assert decompress_seat_log(SeatRecord.objects.order_by("pk").first().data).log == log


def test_an_ordinary_report_is_decoded_unchanged(claimed_match, rf):
    spec, _ = claimed_match
    report = make_match_report(spec)
    request = rf.post("/", msgspec.json.encode(report), content_type="application/json")
    assert parsers.read_report(request, spec) == report


def test_millions_of_steps_are_decoded_in_little_memory(claimed_match, rf):
    spec, _ = claimed_match
    step = make_match_report(spec).games[0].steps[0]
    games = list(repeat(GameReport(0, 0, [step] * 300_000, [], [SeatLog()] * 4), 8))
    request = rf.post("/", msgspec.json.encode(MatchReport(games)), content_type="application/json")
    with memory_cap(100):
        assert parsers.read_report(request, spec) == MatchReport(games)


_MATCH = b'{"type":"match","games":['
_GAME = b'{"sitting":0,"deal":0,"steps":[],"faults":[],"logs":[{},{},{},{}]}'
_FAULT = b'{"seat":0,"step":0,"kind":"crash","detail":""}'


def flood(key, item, count):
    """A report of eight games, whose first has `count` more items in the array `key`."""
    items = b",".join([item] * count)
    game = {
        "logs": _GAME.replace(b"[{},", b"[%s,{}," % items),
        "thoughts": _GAME.replace(b"[{},", b'[{"thoughts":[%s]},' % items),
    }.get(key) or _GAME.replace(b'"%s":[]' % key.encode(), b'"%s":[%s]' % (key.encode(), items))
    return _MATCH + b",".join([game] + [_GAME] * 7) + b"]}"


@pytest.mark.parametrize(
    ("make_body", "error"),
    [
        pytest.param(lambda: b"", "malformed", id="empty"),
        pytest.param(lambda: b"[" * 20_000_000, "malformed", id="deep"),
        pytest.param(lambda: b'{"unknown":' + b"[" * 20_000_000, "malformed", id="deep under an unknown key"),
        pytest.param(lambda: _MATCH + b",".join([_GAME] * 500_000) + b"]}", "length 8", id="games"),
        pytest.param(lambda: flood("logs", b"{}", 5_000_000), "length 4", id="logs"),
        pytest.param(lambda: flood("steps", b'"ab"', 3_000_000), "steps at most", id="steps"),
        pytest.param(lambda: flood("steps", b'"ab"', 3), "invalid", id="unknown steps"),
        pytest.param(lambda: flood("faults", _FAULT, 1_000_000), "limits allow", id="faults"),
        pytest.param(lambda: flood("thoughts", b"[0,0,0]", 3_000_000), "limits allow", id="long log"),
        pytest.param(lambda: flood("thoughts", b"[0,0,0]", 330_000), "limits allow", id="decisions"),
        pytest.param(
            lambda: b'{"type":"review","chances":{"a":[%s0]}}' % (b"[]," * 3_000_000),
            "limits allow",
            id="review",
        ),
    ],
)
def test_a_report_with_too_many_parts_is_refused_in_little_memory(claimed_match, make_body, error):
    body = make_body()
    with memory_cap(50):
        response, _ = claimed_match[1](body)
    assert response.status_code == 400
    assert error in response.json()["detail"]


def test_a_report_longer_than_its_job_allows_is_not_read(claimed_match):
    response, read = claimed_match[1](b"unread", length=1 << 30)
    assert (response.status_code, read) == (413, 0)
