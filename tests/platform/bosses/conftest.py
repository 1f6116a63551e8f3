import pytest


@pytest.fixture
def arena(arena):
    """Duels are queued only for live workers."""
    arena.worker.hello("python", slots=2)
    return arena
