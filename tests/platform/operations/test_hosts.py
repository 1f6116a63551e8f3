import pytest

POD, SERVICE = "10.42.0.7:8000", "hotel-web.hotel.svc.cluster.local:8000"


def get_status(client, path, host, **headers):
    return client.get(path, headers={"Host": host, **headers}).status_code


@pytest.mark.parametrize("host", [POD, "[fd00::7]:8000", SERVICE, "web_1"])
def test_monitors_may_call_the_arena_by_any_name_but_pages_may_not(db, client, settings, host):
    settings.HOTEL_METRICS_TOKEN = "right"
    assert [get_status(client, path, host) for path in ("/livez", "/healthz", "/readyz")] == [200, 200, 503]
    assert [get_status(client, "/metrics", host, Authorization=h) for h in ("", "Bearer right")] == [401, 200]
    assert [get_status(client, path, host) for path in ("/", "/metrics/", "/api/v1/bots/")] == [400] * 3


def test_metrics_without_a_token_answer_to_an_address_but_not_to_a_strange_name(db, client):
    assert [get_status(client, "/metrics", host) for host in (POD, "[fd00::7]", SERVICE)] == [200, 200, 400]


def test_a_refused_host_is_logged_once_a_minute_and_scanners_do_not_hide_a_scrape(db, client, caplog):
    for path, host in [("/", "a.test\x1b[2J"), ("/", "b.test"), ("/metrics", SERVICE), ("/metrics", SERVICE)]:
        get_status(client, path, host)
    page, scrape = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert r"'a.test\x1b[2J'" in page
    assert f"/metrics for the host '{SERVICE}'" in scrape
    assert "HOTEL_ALLOWED_HOSTS" in scrape
