"""The arena's side of `hotel login`, and the command against a real arena."""

import os
import pty
import re
import subprocess
import termios

import pytest
from django.test import Client
from django.utils import timezone

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import TerminalLogin
from hotel_platform.accounts.periodic import delete_expired_links
from hotel_platform.accounts.services.users import create_api_token
from tests.cli.runner import HOTEL

APPROVE = {"approve": "yes"}


def start():
    return Client().post("/api/v1/logins/").json()


def collect(secret):
    return Client().post("/api/v1/logins/token/", {"secret": secret})


def test_the_token_goes_once_to_the_holder_of_the_secret_after_a_user_approves(arena):
    login, browser = start(), arena.browser("ann")
    assert Client().post(login["url"], APPROVE).url.startswith("/accounts/login/")
    assert "not this browser" not in browser.get(login["url"].lower()).text
    assert "not this browser" in browser.get(login["url"], REMOTE_ADDR="192.0.2.1").text
    assert collect(login["secret"]).json() == {"token": None}
    browser.post(login["url"], APPROVE)
    assert arena.browser("bob").post(login["url"], APPROVE).status_code == 409
    assert collect(login["code"]).status_code == 409
    script = Client(headers={"Authorization": f"Token {collect(login['secret']).json()['token']}"})
    assert script.get("/api/v1/me/").json() == {"username": "ann"}
    assert collect(login["secret"]).status_code == 409


def test_a_denied_or_expired_log_in_gives_nothing(arena):
    denied, late, browser = start(), start(), arena.browser("ann")
    browser.post(denied["url"])
    assert collect(denied["secret"]).status_code == 409
    browser.post(late["url"], APPROVE)
    TerminalLogin.objects.update(expires_at=timezone.now())
    assert "Run hotel login again" in collect(late["secret"]).json()["detail"]
    delete_expired_links()
    assert not TerminalLogin.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize("pastes", [False, True])
def test_the_command_logs_in_over_ssh_by_approval_or_a_pasted_token(
    committed_arena, live_server, tmp_path, monkeypatch, pastes
):
    monkeypatch.setattr(conf, "REQUIRE_LOG_IN", True)
    env = os.environ | {
        "XDG_CONFIG_HOME": str(tmp_path),
        "SSH_CONNECTION": "x",
        "BROWSER": "",
        "no_proxy": "*",
    }
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*HOTEL, "login", live_server.url], env=env, text=True, **streams) as command:
        try:
            shown = "".join(command.stdout.readline() for _ in range(3))
            assert not termios.tcgetattr(terminal)[3] & termios.ECHO, shown
            if pastes:
                os.write(keyboard, create_api_token(committed_arena.user("ann")).encode() + b"\n")
            else:
                committed_arena.browser("ann").post(re.search(r"/cli/\S+", shown)[0], APPROVE)
            assert "as ann" in command.communicate(timeout=120)[0]
            assert termios.tcgetattr(terminal)[3] & termios.ECHO
        finally:
            command.kill()
            os.close(keyboard)
            os.close(terminal)
