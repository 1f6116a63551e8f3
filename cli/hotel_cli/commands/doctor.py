"""`hotel doctor`: what this machine can enforce and run, and how to mend what it cannot."""

import json
import os
import shutil
from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from hotel_cli.commands import FOR_OPERATORS
from hotel_cli.terminal import say
from hotel_engine import HotelError


@dataclass(frozen=True)
class Finding:
    section: str
    name: str
    ok: bool
    detail: str
    mend: str = ""


def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Show what this machine can enforce and run. Exits with 1 if no sandbox can be made."""
    sandbox, guards = _sandbox()
    findings = [*guards, _redis(), *_runtimes(), _engine()]
    if as_json:
        print(json.dumps({"sandbox": sandbox, "checks": [asdict(found) for found in findings]}, indent=2))
    else:
        _show(findings)
    if not sandbox:
        raise typer.Exit(1)


def _sandbox() -> tuple[bool, list[Finding]]:
    from hotel_workers.launching import LaunchError
    from hotel_workers.sandbox import Sandbox

    try:
        guards = Sandbox.open().guards
    except LaunchError as error:
        return False, [Finding("sandbox", "sandbox", False, "uploaded bots cannot run here", str(error))]
    return True, [Finding("sandbox", each.name, each.enforced, each.detail, each.mend) for each in guards]


def _redis() -> Finding:
    if url := os.environ.get("HOTEL_BROKER_URL", "").strip():
        return _broker(url)
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        return Finding("services", "Redis", True, f"hotel up starts {program}")
    mend = "hotel up needs Redis. Install it: sudo apt install redis-server"
    return Finding("services", "Redis", False, "redis-server is missing", mend)


def _broker(url: str) -> Finding:
    try:
        from redis import Redis, RedisError
    except ImportError:
        mend = "The author's kit runs no worker. For one, install all of Hotel Arena."
        return Finding("services", "Redis", False, "HOTEL_BROKER_URL cannot be tried", mend)

    # Celery and the Redis client spell a Unix socket's address differently.
    address = url.replace("redis+socket://", "unix://", 1)
    try:
        with Redis.from_url(address, socket_connect_timeout=3, socket_timeout=3) as client:
            client.ping()
    except RedisError as error:
        detail = f"HOTEL_BROKER_URL does not answer: {error}"
        return Finding("services", "Redis", False, detail, "Start Redis, or correct HOTEL_BROKER_URL.")
    except (ValueError, TypeError):
        # The parser's own words may quote the password.
        mend = "Write HOTEL_BROKER_URL as redis://:PASSWORD@HOST:6379/0."
        return Finding("services", "Redis", False, "HOTEL_BROKER_URL is not a Redis address", mend)
    return Finding("services", "Redis", True, "HOTEL_BROKER_URL answers")


def _runtimes() -> list[Finding]:
    from hotel_workers.runtimes import known_runtimes, lack_of

    try:
        lacks = [(runtime, lack_of(runtime)) for runtime in known_runtimes().values()]
    except HotelError as error:
        return [Finding("runtimes", "declarations", False, "they cannot be read", str(error))]
    return [
        Finding(
            "runtimes", runtime.name, not lack, runtime.title + (" is not available" if lack else ""), lack
        )
        for runtime, lack in lacks
    ]


def _engine() -> Finding:
    import hotel_engine

    if hotel_engine.COMPILED:
        return Finding("engine", "compiled", True, "the engine runs as machine code")
    mend = "For a faster engine, install Hotel Arena again where there is a C compiler."
    return Finding("engine", "compiled", False, "the engine runs as plain Python: the same, but slower", mend)


def _show(findings: list[Finding]) -> None:
    width = max(len(found.name) for found in findings)
    section = None
    for found in findings:
        if found.section != section:
            section = found.section
            say(section.capitalize(), "bold")
        mark, style = ("yes", "") if found.ok else ("no ", "yellow")
        say(f"  {mark}  {found.name:{width}}  {found.detail}", style)
    if mends := dict.fromkeys(found.mend for found in findings if found.mend):
        say("\nTo mend", "bold")
        for mend in mends:
            say(f"  - {mend}")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FOR_OPERATORS)(doctor)
