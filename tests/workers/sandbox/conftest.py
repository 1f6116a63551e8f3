import contextlib

import pytest

from tests.workers.sandbox.bench import IS_ROOT, Bench


@pytest.fixture
def make_bench(monkeypatch):
    with contextlib.ExitStack() as held:
        yield lambda **kind: Bench(held, monkeypatch, **kind)


@pytest.fixture
def counted(make_bench):
    """The user who runs the tests, with cgroups."""
    return make_bench(cgroups=True, leave_root=False)


@pytest.fixture
def fallback(make_bench):
    """An unprivileged worker without cgroups."""
    return make_bench(cgroups=False, leave_root=IS_ROOT)


@pytest.fixture(params=["counted", "fallback"])
def bench(request):
    return request.getfixturevalue(request.param)
