import pytest

from hotel_platform.accounts import conf as accounts_conf
from hotel_platform.news import conf
from tests.services.chat import serve_chat
from tests.services.mail import MailServer


@pytest.fixture
def smtp(monkeypatch):
    server = MailServer()
    server.start()
    given = accounts_conf.MailServer("smtp", "127.0.0.1", server.port, "", "", "Arena <arena@example.org>")
    monkeypatch.setattr(accounts_conf, "MAIL_SERVER", given)
    yield server
    server.close()


@pytest.fixture
def chat(monkeypatch):
    with serve_chat() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(conf, "WEBHOOK_URL", f"{server.url}/hooks/s3cret")
        yield server
