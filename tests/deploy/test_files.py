"""What the deployment files promise. `deploy/validate` checks their syntax with their own tools."""

import re
import shlex
from pathlib import Path

import pytest
import typer
import yaml
from django.urls import URLResolver, get_resolver

from hotel_cli.hosting.commands import register
from hotel_contracts.limits import MIB
from hotel_platform.core.middleware import get_body_limit

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
FILES = [path for path in DEPLOY.rglob("*") if path.is_file() and path.suffix != ".env" != path.name]
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


def pod_of(name):
    return next(yaml.safe_load_all((DEPLOY / "kubernetes" / f"{name}.yaml").read_text()))["spec"]["template"][
        "spec"
    ]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_nothing_is_privileged(path):
    forbidden = r"privileged:|cap_add|\badd:|hostPath|hostPID|hostNetwork|docker\.sock"
    assert not re.search(rf"{forbidden}|(seccomp|apparmor)=unconfined|Unconfined", path.read_text())


def test_no_secret_has_a_default():
    settings = [pair for service in SERVICES.values() for pair in service.get("environment", {}).items()]
    secrets = [
        value for name, value in settings if re.search("KEY|TOKEN|PASSWORD|DATABASE_URL|BROKER_URL", name)
    ]
    assert len(secrets) > 5
    assert all(re.search(r"\$\{\w+:(\?[^}]+|-)\}", value) for value in secrets)
    assert not [path for path in FILES if re.search("kind: Secret|secretGenerator", path.read_text())]


def test_a_worker_holds_only_the_broker_and_its_token_and_cannot_reach_the_database():
    assert set(SERVICES["worker"]["environment"]) == {"HOTEL_URL", "HOTEL_BROKER_URL", "HOTEL_WORKER_TOKEN"}
    assert not {"env_file", "volumes"} & set(SERVICES["worker"])
    assert not set(SERVICES["worker"]["networks"]) & set(SERVICES["postgres"]["networks"])
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["caddy"]
    assert pod_of("worker")["containers"][0]["envFrom"] == [{"secretRef": {"name": "hotel-worker"}}]


def test_the_platforms_services_share_an_image_that_is_built_with_the_rest_and_any_setting():
    """`up --build` skips a service that is behind a profile."""
    web, *others = [SERVICES[name] for name in ("web", "scheduler", "admin")]
    assert ("build" in web, "profiles" in web, web["env_file"][0]["path"]) == (True, False, "arena.env")
    for key in ("image", "pull_policy", "environment", "env_file", "volumes"):
        assert [service[key] for service in others] == [web[key]] * 2


def test_the_ingress_and_the_docs_allow_the_body_that_each_route_takes():
    *_, ingress = yaml.safe_load_all((DEPLOY / "kubernetes" / "web.yaml").read_text())
    mib = int(ingress["metadata"]["annotations"]["nginx.ingress.kubernetes.io/proxy-body-size"].rstrip("m"))
    limits = sorted({get_body_limit(view) for view in list_views(get_resolver())})
    # The largest is only a bound: a report's real limit depends on its job.
    assert MIB < limits[-2] <= mib * MIB
    assert f"bodies of {mib} MiB on every route" in (ROOT / "docs" / "deploy.md").read_text()


def list_views(resolver):
    for route in resolver.url_patterns:
        yield from list_views(route) if isinstance(route, URLResolver) else [route.callback]


def test_a_worker_gets_what_the_sandbox_needs():
    options = re.findall(r"`--security-opt (\S+)`", (ROOT / "docs" / "sandbox.md").read_text())
    assert options
    assert {option.replace("deploy/", "") for option in options} <= set(SERVICES["worker"]["security_opt"])
    assert "\nDelegate=yes\n" in (DEPLOY / "systemd" / "hotel-worker.service").read_text()


def test_a_workers_container_may_have_the_memory_that_a_slot_needs():
    gib = re.search(r"(\d+) GiB with the default limits", (ROOT / "docs" / "queue.md").read_text())[1]
    assert SERVICES["worker"]["mem_limit"] == f"{gib}g"
    assert pod_of("worker")["containers"][0]["resources"]["limits"]["memory"] == f"{gib}Gi"


def test_every_command_line_is_one_that_hotel_takes():
    app = typer.Typer()
    register(app)
    lines = [SERVICES[name]["command"] for name in ("web", "scheduler", "worker")]
    lines += [pod_of(name)["containers"][0]["args"] for name in ("web", "scheduler", "worker", "setup")]
    for unit in DEPLOY.glob("systemd/*.service"):
        lines.append(
            shlex.split(re.search(r"ExecStart=\S+ (.*)", unit.read_text())[1].replace("${SLOTS}", "1"))
        )
    for name, *arguments in lines:
        assert typer.main.get_command(app).commands[name].make_context(name, arguments).info_name == name


def variables(paths):
    return {name for path in paths for name in re.findall(r"\bHOTEL_[A-Z0-9_]*[A-Z]\b", path.read_text())}


def test_every_variable_is_one_that_is_read_and_documented():
    used = variables(FILES) - {"HOTEL_DOMAIN", "HOTEL_UPSTREAM"}  # Those two are the Caddyfile's.
    source = [
        path
        for folder in ("cli", "engine", "platform", "proto", "sdk", "workers")
        for path in (ROOT / folder).rglob("*.py")
    ]
    assert used <= variables(source) & variables((ROOT / "docs").glob("*.md"))
