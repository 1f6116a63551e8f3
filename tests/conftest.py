"""What tests of every part share: seeded property tests, and real browsers."""

import gc

import pytest
from hypothesis import HealthCheck, settings

from tests.browsers import launch_chromium, launch_firefox, open_page

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "firefox", "each_page"} & set(item.fixturenames):
            item.add_marker("browser")
            item.add_marker("slow")
        if item.get_closest_marker("django_db") or "django_db_setup" in item.fixturenames:
            item.add_marker("database")
            is_excused = item.get_closest_marker("browser") or item.get_closest_marker("sqlite_only")
            if item.nodeid.startswith("tests/platform/") and not is_excused:
                item.add_marker("postgresql")
        if "transactional_db" in item.fixturenames:
            item.add_marker("commits")


def pytest_collection_finish():
    """Otherwise the garbage collector keeps walking through all the modules and tests that were loaded."""
    gc.freeze()


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Playwright keeps an event loop running, and other tests need their own.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        with launch_chromium(playwright) as chromium:
            yield chromium


@pytest.fixture(scope="module")
def firefox():
    with launch_firefox() as page:
        yield page


@pytest.fixture
def console_errors():
    """What the page has complained of. A test that expects a complaint checks it and clears the list."""
    return []


@pytest.fixture
def page(browser, console_errors):
    with open_page(browser, console_errors) as tab:
        yield tab


@pytest.fixture(params=["page", "firefox"], ids=["chromium", "firefox"])
def each_page(request):
    """Runs the test in each browser. It may use only the methods that `FirefoxPage` has."""
    return request.getfixturevalue(request.param)
