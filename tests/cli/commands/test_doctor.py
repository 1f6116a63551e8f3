import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import hotel_engine
from hotel_cli.application import make_app
from hotel_contracts.runtimes import known_runtimes
from hotel_workers.runtimes import available_runtimes
from tests.workers.sandbox.harness import wait_until


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    monkeypatch.delenv("HOTEL_BROKER_URL", raising=False)
    monkeypatch.delenv("HOTEL_RUNTIMES", raising=False)


def doctor(*options):
    return CliRunner().invoke(make_app(), ["doctor", *options], catch_exceptions=False)


def checks(section):
    found = json.loads(doctor("--json").stdout)["checks"]
    return {check["name"]: check for check in found if check["section"] == section}


def test_a_sound_machine_passes_and_lists_its_guards():
    result = doctor()
    assert result.exit_code == 0
    for word in ("namespaces", "system calls", "memory", "CPU time", "Redis", "python", "compiled"):
        assert word in result.stdout
    assert json.loads(doctor("--json").stdout)["sandbox"] is True


def test_a_machine_without_bubblewrap_fails_and_is_told_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = doctor()
    assert result.exit_code == 1
    assert "apt install bubblewrap" in result.stdout
    assert "apt install redis-server" in result.stdout
    result = doctor("--json")
    assert (result.exit_code, json.loads(result.stdout)["sandbox"]) == (1, False)


def test_the_fallback_passes_and_its_remedy_is_given_once(monkeypatch):
    monkeypatch.setattr("hotel_workers.sandbox.launcher.find_hierarchies", list)
    monkeypatch.setattr("hotel_workers.sandbox.guards.is_in_container", lambda: False)
    result = doctor()
    assert result.exit_code == 0
    assert "no new processes" in result.stdout
    assert result.stdout.count("systemd-run") == 1


def test_every_runtime_is_listed_with_what_it_lacks(monkeypatch, tmp_path):
    (tmp_path / "cobol.toml").write_text('title = "COBOL"\nrun = ["no-such-cobol", "{entry}"]\n')
    monkeypatch.setenv("HOTEL_RUNTIMES", str(tmp_path))
    runtimes = checks("runtimes")
    assert set(runtimes) == set(known_runtimes())
    assert {name for name, check in runtimes.items() if check["ok"]} == set(available_runtimes())
    assert "no-such-cobol" in runtimes["cobol"]["mend"]


def test_a_broken_runtime_declaration_is_a_finding_and_hides_no_other(monkeypatch, tmp_path):
    (tmp_path / "broken.toml").write_text("title = ")
    monkeypatch.setenv("HOTEL_RUNTIMES", str(tmp_path))
    result = doctor()
    assert result.exit_code == 0
    assert "broken.toml" in result.stdout
    assert "namespaces" in result.stdout


def test_a_configured_broker_is_asked_whether_it_answers(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis.sock")
        monkeypatch.setenv("HOTEL_BROKER_URL", f"redis+socket://{socket}")
        assert not checks("services")["Redis"]["ok"]
        argv = [shutil.which("redis-server"), "--port", "0", "--unixsocket", socket, "--save", ""]
        with subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL) as redis:
            try:
                wait_until(socket.exists)
                assert checks("services")["Redis"]["ok"]
            finally:
                redis.kill()


def test_a_malformed_broker_address_is_reported_without_its_password(monkeypatch):
    monkeypatch.setenv("HOTEL_BROKER_URL", "redis://user:hunter2/")
    output = doctor().stdout
    assert "not a Redis address" in output
    assert "hunter2" not in output


@pytest.mark.parametrize("compiled", [True, False])
def test_it_says_whether_the_engine_is_compiled(monkeypatch, compiled):
    monkeypatch.setattr(hotel_engine, "COMPILED", compiled)
    assert checks("engine")["compiled"]["ok"] is compiled


def test_valkey_serves_for_redis_as_it_does_for_hotel_up(tmp_path, monkeypatch):
    (tmp_path / "valkey-server").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert checks("services")["Redis"]["ok"]


def test_the_authors_kit_has_no_redis_client_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOTEL_BROKER_URL", f"redis+socket://{tmp_path}/redis.sock")
    monkeypatch.setitem(sys.modules, "redis", None)
    assert "install all of Hotel Arena" in checks("services")["Redis"]["mend"]
