from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.db.models import F

from hotel_platform.accounts.models import User


@pytest.fixture
def log_in(arena):
    """Zoë is locked out. Returns the status of a further try."""

    def log_in(password):
        return arena.browser().post("/accounts/login/", {"username": "Zoë", "password": password}).status_code

    user = arena.user("Zoë")
    user.set_password("right")
    user.save()
    assert [log_in("wrong") for _ in range(10)] == [200] * 9 + [429]
    return log_in


def wait(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


def test_a_lock_out_ends_after_ten_minutes_however_often_it_is_tried(log_in):
    for password in ("right", "wrong", "right"):
        wait(3)
        assert log_in(password) == 429
    wait(1)
    assert log_in("right") == 302


@pytest.mark.parametrize(("name", "status"), [("Zoë", 302), (" ZOE\u0308", 302), ("Zoe", 429), ("", 429)])
def test_the_reset_takes_any_spelling_of_the_name(log_in, name, status):
    call_command("axes_reset_username", name)
    assert log_in("right") == status


def test_the_reset_ends_a_lock_out_of_the_former_username(log_in):
    User.objects.filter(username="Zoë").update(username="zoe.k", former_username="Zoë")
    call_command("axes_reset_username", "Zoe.K")
    assert log_in("right") == 302
