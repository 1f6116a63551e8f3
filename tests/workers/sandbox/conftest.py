import contextlib

import pytest

from tests.workers.sandbox.harness import IS_ROOT, Harness


@pytest.fixture
def make_host(monkeypatch):
    with contextlib.ExitStack() as stack:
        yield lambda **kind: Harness(stack, monkeypatch, **kind)


@pytest.fixture
def cgroup_host(make_host):
    """The user who runs the tests, with cgroups."""
    return make_host(cgroups=True, drop_root=False)


@pytest.fixture
def fallback_host(make_host):
    """An unprivileged worker without cgroups."""
    return make_host(cgroups=False, drop_root=IS_ROOT)


@pytest.fixture(params=["cgroup_host", "fallback_host"])
def host(request):
    return request.getfixturevalue(request.param)
