"""`hotel doctor`: what this machine can enforce and run, and how to fix what it cannot."""

import os
import shutil
from dataclasses import asdict, dataclass
from itertools import groupby

import typer

import hotel_engine
from hotel_cli.commands.options import JsonFlag
from hotel_cli.engine_form import advise_on_engine, describe_engine
from hotel_cli.terminal import echo, echo_json
from hotel_contracts.broker_url import parse_broker_url
from hotel_engine import HotelError


@dataclass(frozen=True)
class Finding:
    """Its fields are the keys of each check in `hotel doctor --json`."""

    section: str
    name: str
    ok: bool
    detail: str
    mend: str = ""


def doctor(as_json: JsonFlag = False) -> None:
    """Show what this machine can enforce and run. Exit with 1 if the sandbox does not work."""
    sandbox, guards = _check_sandbox()
    findings = [*guards, _check_redis(), *_check_runtimes(), _check_engine()]
    if as_json:
        echo_json({"sandbox": sandbox, "checks": [asdict(finding) for finding in findings]})
    else:
        _show_findings(findings)
    if not sandbox:
        raise typer.Exit(1)


def _check_sandbox() -> tuple[bool, list[Finding]]:
    from hotel_workers.launching import LaunchError
    from hotel_workers.sandbox import Sandbox

    try:
        guards = Sandbox.open().guards
    except LaunchError as error:
        return False, [Finding("sandbox", "sandbox", False, "uploaded bots cannot run here", str(error))]
    return True, [Finding("sandbox", each.name, each.enforced, each.detail, each.fix) for each in guards]


def _check_redis() -> Finding:
    if url := os.environ.get("HOTEL_BROKER_URL", "").strip():
        return _check_broker(url)
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        return Finding("services", "Redis", True, f"hotel up starts {program}")
    fix = "hotel up needs Redis. Install it: sudo apt install redis-server"
    return Finding("services", "Redis", False, "redis-server is missing", fix)


def _check_broker(url: str) -> Finding:
    try:
        from redis import Redis, RedisError
    except ImportError:
        fix = "The author's kit has no worker. To run one, install all of Hotel Arena."
        return Finding("services", "Redis", False, "HOTEL_BROKER_URL cannot be tested", fix)

    try:
        address = parse_broker_url(url).for_redis
        with Redis.from_url(address, socket_connect_timeout=3, socket_timeout=3) as client:
            client.ping()
    except RedisError as error:
        detail = f"HOTEL_BROKER_URL does not answer: {error}"
        return Finding("services", "Redis", False, detail, "Start Redis, or correct HOTEL_BROKER_URL.")
    except HotelError as error:
        return Finding("services", "Redis", False, "HOTEL_BROKER_URL is not a Redis address", str(error))
    return Finding("services", "Redis", True, "HOTEL_BROKER_URL answers")


def _check_runtimes() -> list[Finding]:
    from hotel_contracts.runtimes import known_runtimes
    from hotel_workers.runtimes import describe_missing

    findings = []
    try:
        for runtime in known_runtimes().values():
            problem = describe_missing(runtime)
            detail = f"{runtime.title} is not available" if problem else runtime.title
            findings.append(Finding("runtimes", runtime.name, not problem, detail, problem))
    except HotelError as error:
        return [Finding("runtimes", "declarations", False, "they cannot be read", str(error))]
    return findings


def _check_engine() -> Finding:
    return Finding("engine", "compiled", hotel_engine.COMPILED, describe_engine(), advise_on_engine())


def _show_findings(findings: list[Finding]) -> None:
    width = max(len(finding.name) for finding in findings)
    for section, group in groupby(findings, lambda finding: finding.section):
        echo(section.capitalize(), "bold")
        for finding in group:
            mark, style = ("yes", "") if finding.ok else ("no ", "yellow")
            echo(f"  {mark}  {finding.name:{width}}  {finding.detail}", style)
    if fixes := dict.fromkeys(finding.mend for finding in findings if finding.mend):
        echo("\nTo fix", "bold")
        for fix in fixes:
            echo(f"  - {fix}")
