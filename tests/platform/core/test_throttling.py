import pytest
from django.test import RequestFactory

from hotel_platform.core.errors import RateLimitError
from hotel_platform.core.throttling import RateLimit, get_client_address, get_client_network
from tests.platform.arena import make_bot_file


@pytest.fixture
def counters(settings, start_redis, socket_folder):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    return start_redis()


def forwarded(header):
    return RequestFactory().get("/", REMOTE_ADDR="192.0.2.1", headers={"X-Forwarded-For": header})


@pytest.mark.parametrize(
    ("proxies", "header", "address"),
    [
        (0, "203.0.113.5", "192.0.2.1"),
        (1, "203.0.113.5", "203.0.113.5"),
        (1, "198.51.100.9, 203.0.113.5", "203.0.113.5"),
        (2, "198.51.100.9, 203.0.113.5, 192.0.2.7", "203.0.113.5"),
        (2, "203.0.113.5", "192.0.2.1"),
        (1, "", "192.0.2.1"),
        (1, "unknown", "192.0.2.1"),
        (1, "203.0.113.5:4711", "203.0.113.5"),
        (1, "[2001:DB8::1]:4711", "2001:db8::1"),
        (1, "::ffff:203.0.113.5", "203.0.113.5"),
    ],
)
def test_only_the_stated_proxies_are_trusted(settings, proxies, header, address):
    settings.HOTEL_TRUSTED_PROXIES = proxies
    assert get_client_address(forwarded(header)) == address


def test_one_ipv6_subscriber_is_one_caller(settings):
    settings.HOTEL_TRUSTED_PROXIES = 1
    assert get_client_network(forwarded("2001:db8::1")) == get_client_network(forwarded("2001:db8::2:3"))


def test_a_rate_is_counted_for_each_caller_in_a_key_that_expires(counters):
    rate = RateLimit("knocks", 2)
    for who in ("ann", "ann", "bob"):
        rate.hit(who)
    with pytest.raises(RateLimitError, match="Too many knocks: the limit is 2 in a minute"):
        rate.hit("ann")
    assert [0 < counters.ttl(key) <= 60 for key in counters.scan_iter()] == [True, True]


def test_nothing_is_limited_while_redis_is_down(arena, settings, socket_folder):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/absent.sock"
    settings.HOTEL_API_REQUESTS_PER_MINUTE = 1
    assert [arena.api().get("/api/v1/bots/").status_code for _ in range(3)] == [200] * 3


def test_users_at_one_address_have_an_api_rate_each_and_workers_none(arena, settings, counters):
    settings.HOTEL_API_REQUESTS_PER_MINUTE = 1
    responses = [arena.api(name).get("/api/v1/bots/") for name in ("ann", "bob", None, "ann", None)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429, 429]
    assert 0 < int(responses[-1]["Retry-After"]) <= 60
    arena.worker.hello()
    arena.worker.hello()


def test_the_page_and_the_api_share_one_upload_rate(arena, settings, counters):
    settings.HOTEL_UPLOADS_PER_MINUTE = 1
    routes = [(arena.api("ann"), "/api/v1/bots/"), (arena.browser("ann"), "/bots/upload/")] * 2
    responses = [client.post(path, {"name": "eager", "package": make_bot_file()}) for client, path in routes]
    assert [response.status_code for response in responses] == [201, 429, 429, 429]


def log_in(arena, address, name="ann"):
    form = {"username": name, "password": "wrong"}
    return arena.browser().post("/accounts/login/", form, headers={"X-Forwarded-For": address}).status_code


def test_log_ins_are_limited_by_address_whatever_the_name(arena, settings, counters):
    settings.HOTEL_TRUSTED_PROXIES, settings.HOTEL_LOG_INS_PER_MINUTE = 1, 2
    assert [log_in(arena, "203.0.113.5", name) for name in "abc"] == [200, 200, 429]
    assert log_in(arena, "203.0.113.6") == 200


def test_wrong_passwords_behind_a_proxy_lock_out_only_their_sender(arena, settings):
    settings.HOTEL_TRUSTED_PROXIES, settings.AXES_FAILURE_LIMIT = 1, 2
    assert [log_in(arena, f"198.51.100.{n}, 203.0.113.5") for n in range(2)] == [200, 429]
    assert log_in(arena, "203.0.113.6") == 200
