"""Accounts with passwords, for tests."""

from django.test import Client

from hotel_platform.accounts.services.invitations import create_operator_link

PASSWORD = "a long night at the Royal"
NEW_PASSWORD = "breakfast at the Waikiki"


def log_in_with_password(arena, name, **fields):
    """A browser that is logged in as this user, who has `PASSWORD`."""
    user = arena.user(name)
    vars(user).update(fields)
    user.set_password(PASSWORD)
    user.save()
    return arena.browser(name)


def sign_up_operator():
    client = Client()
    client.post(create_operator_link(), {"username": "olga", "password": PASSWORD})
    return client


def can_log_in(name, password):
    return Client().post("/accounts/login/", {"username": name, "password": password}).status_code == 302


def is_logged_in(client):
    return client.get("/api/v1/me/").status_code == 200


def enable_rate_limits(settings, start_redis, socket_folder):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    start_redis()
