"""Every client of Redis reads HOTEL_BROKER_URL in the same way. The server is real, with a private CA."""

import socket
import subprocess
from urllib.parse import quote

import pytest
from kombu.exceptions import OperationalError
from redis import RedisError

from hotel_contracts.broker_url import parse_broker_url
from hotel_engine import HotelError
from hotel_platform.core.redis_client import get_redis
from hotel_platform.jobs import broker
from hotel_workers.worker.service import _make_app
from tests.services.server import Server

PASSWORD = "se;cret@1"


class TlsRedis(Server):
    """Its certificate is for 127.0.0.1, and not for its other address, 127.0.0.2."""

    def spawn(self, **output):
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        for options in (
            "-subj /CN=ca -addext keyUsage=keyCertSign -out ca.pem -keyout ca.key",
            "-subj /CN=redis -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE "
            "-CA ca.pem -CAkey ca.key -out redis.pem -keyout redis.key",
        ):
            subprocess.run(f"{new} {options}".split(), cwd=self.folder, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = (
            f"redis-server --bind 127.0.0.1 127.0.0.2 --port 0 --tls-port {self.port} --tls-auth-clients no "
            "--tls-cert-file redis.pem --tls-key-file redis.key --unixsocket redis.sock"
        )
        options = ["--save", "", "--requirepass", PASSWORD]
        return subprocess.Popen([*command.split(), *options], cwd=self.folder, **output)

    def answers(self):
        return (self.folder / "redis.sock").exists()


@pytest.fixture(scope="module")
def server():
    with TlsRedis() as redis:
        yield redis


def find_database(connect):
    try:
        return connect().client_info()["db"]
    except (RedisError, OperationalError, HotelError) as error:
        return "unverified" if "certificate verify failed" in str(error) else error


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("rediss://{own}/0", "unverified"),
        ("rediss://{own}/0?ssl_cert_reqs=required", "unverified"),
        ("rediss://{own}/0?ssl_cert_reqs=CERT_OPTIONAL", "unverified"),
        ("rediss://{own}?{ca}", 0),
        ("rediss://{own}/3/?{ca}&ssl_cert_reqs=required", 3),
        ("rediss://{own}/1?{ca}&ssl_cert_reqs=CERT_REQUIRED", 1),
        ("redis://{own}/0?{ca}", 0),
        ("rediss://{own}/0?ssl_ca_data={pem}", 0),
        ("rediss://{other}/0?{ca}", "unverified"),
        ("rediss://{other}/0?{ca}&ssl_check_hostname=False", 0),
        ("rediss://{other}/0?{ca}&ssl_check_hostname=0", 0),
        ("rediss://{other}/0?ssl_cert_reqs=CERT_NONE", 0),
        ("redis+socket://{socket}?virtual_host=2", 2),
        ("redis+socket://{socket}?db=2", 2),
    ],
)
def test_the_rate_limits_the_platform_and_a_worker_agree(server, settings, monkeypatch, address, expected):
    settings.HOTEL_BROKER_URL = url = address.format(
        own=f":{PASSWORD}@127.0.0.1:{server.port}",
        other=f":{PASSWORD}@127.0.0.2:{server.port}",
        socket=f":{PASSWORD}@{server.folder}/redis.sock",
        ca=f"ssl_ca_certs={server.folder}/ca.pem",
        pem=quote((server.folder / "ca.pem").read_text()),
    )
    # Their time-outs are short, and loading the system's certificates is slow.
    monkeypatch.setattr("hotel_platform.core.redis_client._TIMEOUT_SECONDS", 30)
    monkeypatch.setitem(broker._TRANSPORT_OPTIONS, "socket_timeout", 30)
    monkeypatch.setenv("SSL_CERT_FILE", "/dev/null")

    def as_the_platform():
        with broker._connect() as connection:
            return connection.default_channel.client

    def as_a_worker():
        with _make_app(url) as app, app.connection_for_read() as connection:
            return connection.channel().client

    assert [find_database(each) for each in (get_redis, as_the_platform, as_a_worker)] == [expected] * 3


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("rediss://:hunter2@host/0?ssl_cert_reqs=maybe", "must be one of required"),
        ("rediss://:hunter2@host/0?ssl_ca_cert=ca.pem", "no option 'ssl_ca_cert'"),
        ("rediss://:hunter2@host/0?ssl_ca_certs=/absent.pem", "'/absent.pem', which is missing"),
        ("redis://:hunter2@host/zero", "not a Redis address"),
        ("redis://:hunter2/x@host/0", "percent-encoded"),
        ("redis://:1?hunter2=x@host/0", "percent-encoded"),
        ("redis://:1?hunter2@host/0", "percent-encoded"),
        ("redis://:1#hunter2@host/0", "percent-encoded"),
    ],
)
def test_an_address_that_a_client_would_misread_is_refused_without_its_password(url, cause):
    with pytest.raises(HotelError, match=cause) as refusal:
        parse_broker_url(url)
    assert "hunter2" not in str(refusal.value)
