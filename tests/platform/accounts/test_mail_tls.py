"""Reset mail through a real SMTP server that requires TLS and a log-in, set up as docs/accounts.md says."""

import re
import socket
import ssl
import subprocess
from contextlib import ExitStack
from email import message_from_bytes, policy
from urllib.parse import quote

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from hotel_engine import HotelError
from hotel_platform.accounts import conf
from hotel_platform.accounts.models import PasswordLink, ResetRequest
from hotel_platform.accounts.services.reset_mail import send_reset_mails

USER, PASSWORD = "arena@example.org", "p#ss/w:rd@ 100%"
SENDER = "Hôtel Arena <arena@example.org>"
SCHEMES = ["smtp+tls", "smtp+ssl"]

# aiosmtpd warns about its own deprecated attribute at each log-in.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """A folder with self-signed certificates, and their keys, for this machine and for another."""
    folder = tmp_path_factory.mktemp("certificates")
    for name, host in (("own", "IP:127.0.0.1"), ("other", "DNS:mail.example")):
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            f"-subj /CN={name} -addext subjectAltName={host} -out {name}.pem -keyout {name}.key"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


class MailServer:
    def __init__(self, password):
        self.password, self.log_ins, self.mails = password, [], []

    def authenticate(self, server, session, envelope, mechanism, given):
        self.log_ins.append(server.transport.get_extra_info("ssl_object") is not None)
        is_right = (given.login, given.password) == (USER.encode(), self.password.encode())
        return AuthResult(success=is_right, handled=False)

    async def handle_DATA(self, server, session, envelope):
        if not session.authenticated:
            return "530 Log in first"
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def request_reset(arena, certificates, monkeypatch):
    """Starts a server, points the arena at it, asks for a reset, and returns the server."""

    def run(scheme, *, password=PASSWORD, given=None, shown="own", trusted="own", has_tls=True):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificates / f"{shown}.pem", certificates / f"{shown}.key")
        tls = {"ssl_context" if scheme == "smtp+ssl" else "tls_context": context} if has_tls else {}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        handler = MailServer(password)
        options = {"authenticator": handler.authenticate, "auth_require_tls": False, **tls}
        server = Controller(handler, "127.0.0.1", port, server_hostname="mail", ready_timeout=60, **options)
        server.start()
        stack.callback(server.stop)

        account = f"{quote(USER, safe='')}:{quote(given or password, safe='')}"
        monkeypatch.setenv("HOTEL_MAIL_URL", f"{scheme}://{account}@127.0.0.1:{port}")
        monkeypatch.setenv("HOTEL_MAIL_FROM", SENDER)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificates / f"{trusted}.pem"))
        monkeypatch.setattr(conf, "MAIL_SERVER", conf.read_mail_server())
        user = arena.user("zoë")
        user.email = "zoe@example.org"
        user.save()
        Client().post("/accounts/forgotten/", {"account": user.email})
        send_reset_mails()
        return handler

    with ExitStack() as stack:
        yield run


@pytest.mark.parametrize("password", [PASSWORD, "Paßwort für 10€"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_link_arrives_after_a_log_in_over_tls_and_works(request_reset, scheme, password):
    server = request_reset(scheme, password=password)
    [mail] = server.mails
    assert server.log_ins == [True]
    assert (mail["From"], mail["To"], "zoë" in mail.get_content()) == (SENDER, "zoe@example.org", True)
    assert Client().get(re.search(r"http\S+/key/\S+", mail.get_content())[0]).status_code == 200


@pytest.mark.parametrize(
    ("scheme", "fault", "cause"),
    [
        *((scheme, {"trusted": "other"}, "self-signed certificate") for scheme in SCHEMES),
        *((scheme, {"shown": "other", "trusted": "other"}, "mismatch") for scheme in SCHEMES),
        ("smtp+tls", {"has_tls": False}, "STARTTLS"),
        ("smtp+tls", {"given": "mistyped"}, "credentials invalid"),
        ("smtp+ssl", {"given": "mistypéd"}, "credentials invalid"),
    ],
)
def test_a_failure_is_logged_with_its_cause_and_tried_again(request_reset, caplog, scheme, fault, cause):
    server = request_reset(scheme, **fault)
    [logged] = [record.getMessage() for record in caplog.records if record.name.startswith("hotel_platform")]
    assert (cause in logged, "mistyp" in logged, PASSWORD in logged) == (True, False, False)
    assert (server.mails, PasswordLink.objects.count(), ResetRequest.objects.count()) == ([], 0, 1)
    assert bool(server.log_ins) == ("given" in fault), "Only a verified server may get the password."


@pytest.mark.parametrize("password", ["12#secret", "2525/secret", "?secret", "x/secret", "[secret"])
def test_a_password_that_is_not_percent_encoded_is_not_taken_for_the_host(monkeypatch, password):
    monkeypatch.setenv("HOTEL_MAIL_URL", f"smtp+tls://arena:{password}@mail.example:587")
    monkeypatch.setenv("HOTEL_MAIL_FROM", SENDER)
    with pytest.raises(HotelError, match="Percent-encode") as refusal:
        conf.read_mail_server()
    assert "secret" not in str(refusal.value)
