import pytest

from tests.platform.classes.teaching import Course


@pytest.fixture
def course(arena):
    return Course(arena)
