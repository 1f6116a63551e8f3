import pytest

from hotel_platform.marks import conf
from tests.platform.marks.driver import CAP, MarksDriver


@pytest.fixture
def course(arena, monkeypatch):
    monkeypatch.setattr(conf, "MARK_DEALS", CAP)
    arena.worker.hello("python", slots=20)
    return MarksDriver(arena)
