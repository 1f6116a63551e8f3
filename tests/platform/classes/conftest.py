import pytest

from tests.platform.classes.driver import ClassDriver


@pytest.fixture
def course(arena):
    return ClassDriver(arena)
