import pytest

from tests.platform.classes.driver import ClassDriver
from tests.platform.signin.driver import SignInDriver
from tests.services.openid import OpenIdProvider


@pytest.fixture(scope="session")
def provider():
    with OpenIdProvider("http://testserver") as server:
        yield server


@pytest.fixture
def site(db, provider, settings, monkeypatch):
    driver = SignInDriver(provider, settings, monkeypatch)
    driver.configure(**provider.environment)
    return driver


@pytest.fixture
def course(arena):
    return ClassDriver(arena)
