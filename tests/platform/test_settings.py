import json
import logging
import os
import runpy
import stat

import pytest

from hotel_engine import HotelError
from hotel_platform.data_folder import make_data_folder, read_secret_key
from hotel_platform.logs import build_log_config


@pytest.fixture
def load_settings(monkeypatch, tmp_path):
    def load(**variables):
        for name in [name for name in os.environ if name.startswith("HOTEL_")]:
            monkeypatch.delenv(name)
        for name, value in {"HOTEL_DATA": str(tmp_path / "data"), **variables}.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(settings_module.__file__)

    from hotel_platform import settings as settings_module

    return load


def test_plain_http_on_a_lan_gets_cookies_that_work_there(load_settings):
    loaded = load_settings(HOTEL_URL="http://Classroom.test:8000/")
    assert {"classroom.test", "localhost", "127.0.0.1", "[::1]"} <= set(loaded["ALLOWED_HOSTS"])
    assert loaded["CSRF_TRUSTED_ORIGINS"] == ["http://classroom.test:8000"]
    assert (loaded["SESSION_COOKIE_SECURE"], loaded["CSRF_COOKIE_SECURE"]) == (False, False)


def test_https_gets_secure_cookies(load_settings):
    loaded = load_settings(HOTEL_URL="https://arena.test:443")
    assert loaded["CSRF_TRUSTED_ORIGINS"] == ["https://arena.test"]
    assert (loaded["SESSION_COOKIE_SECURE"], loaded["CSRF_COOKIE_SECURE"]) == (True, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HOTEL_URL", "arena.test"),
        ("HOTEL_URL", "http://arena.test/path"),
        ("HOTEL_URL", "http://arena.test:port"),
        ("HOTEL_BROKER_URL", "broker.test"),
        ("HOTEL_DATABASE_URL", "mysql://db.test/arena"),
        ("HOTEL_DATABASE_URL", "postgres://hotel@/some/folder/arena"),
        ("HOTEL_DEALS", "0"),
        ("HOTEL_DEALS", "2.5"),
        ("HOTEL_LEASE_SECONDS", "nan"),
        ("HOTEL_LIMIT_MEMORY_MIB", "lots"),
        ("HOTEL_URL", "https://*"),
        ("HOTEL_SECRET_KEY", "change-me"),
        ("HOTEL_SECRET_KEY", "ab" * 40),
        ("HOTEL_METRICS_TOKEN", "metrics"),
        ("HOTEL_ALLOWED_HOSTS", "arena.test, *"),
        ("HOTEL_ALLOWED_HOSTS", ".arena.test"),
        ("HOTEL_ALLOWED_HOSTS", "arena.test:8000"),
        ("HOTEL_TRUSTED_PROXIES", "yes"),
        ("HOTEL_LOG_LEVEL", "loud"),
        ("HOTEL_LOG_FORMAT", "xml"),
        ("HOTEL_KEEP_LOGS_DAYS", "-1"),
    ],
)
def test_a_bad_value_stops_the_start_with_its_name(load_settings, name, value):
    with pytest.raises(HotelError, match=name):
        load_settings(**{name: value})


def test_there_is_no_default_secret(load_settings, tmp_path):
    assert load_settings()["HOTEL_SECRET_KEY"] == ""
    assert load_settings()["SECRET_KEY"] != load_settings()["SECRET_KEY"]
    make_data_folder(tmp_path / "data")
    assert load_settings()["SECRET_KEY"] == read_secret_key(tmp_path / "data") != ""
    given = "0123456789abcdef" * 4
    assert load_settings(HOTEL_SECRET_KEY=given)["SECRET_KEY"] == given


def test_a_bucket_is_never_completed_from_the_machines_own_credentials(load_settings):
    with pytest.raises(HotelError, match="HOTEL_S3_ENDPOINT and HOTEL_S3_ACCESS_KEY and HOTEL_S3_SECRET_KEY"):
        load_settings(HOTEL_S3_BUCKET="arena")


def test_https_with_no_trusted_proxy_cannot_redirect_forever(load_settings):
    loaded = load_settings(HOTEL_URL="https://arena.test", HOTEL_TRUSTED_PROXIES="0")
    assert (loaded["SECURE_SSL_REDIRECT"], loaded["SECURE_PROXY_SSL_HEADER"]) == (False, None)


def test_a_json_log_has_one_line_for_each_record_with_its_ids(monkeypatch):
    monkeypatch.setenv("HOTEL_LOG_FORMAT", "JSON")
    formatter = build_log_config("")["formatters"]["chosen"]["()"]()
    about = {"name": "hotel.worker", "levelname": "INFO", "msg": "a\nb", "job": 3, "match": 2, "attempt": 1}
    [line] = formatter.format(logging.makeLogRecord(about)).splitlines()
    logged = json.loads(line)
    assert logged.pop("time")
    assert logged == {
        "level": "INFO",
        "logger": "hotel.worker",
        "message": "a\nb",
        "job": 3,
        "match": 2,
        "attempt": 1,
    }


def test_the_data_folder_is_private_and_keeps_its_secret(tmp_path):
    tmp_path.chmod(0o755)
    make_data_folder(tmp_path)
    secret = read_secret_key(tmp_path)
    make_data_folder(tmp_path)
    assert read_secret_key(tmp_path) == secret
    assert [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, *tmp_path.iterdir())] == [0o700, 0o600]


def test_a_folder_that_everyone_shares_is_not_taken_over(tmp_path):
    (tmp_path / "someone's file").touch()
    tmp_path.chmod(0o1777)
    with pytest.raises(HotelError, match="a folder of its own"):
        make_data_folder(tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777
