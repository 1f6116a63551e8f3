"""Lists everything that users' programs may rely on, one line for each: python -m tests.releases.surface

`surfaces/VERSION.txt` is this list as that release had it. A later release may add lines and never lose one.
"""

import hashlib
import inspect
import os
import re
import subprocess
import sys
import tempfile
from enum import Enum
from importlib import import_module
from pathlib import Path

import typer.main

# The modules that the user documentation names.
PYTHON_MODULES = [
    "hotel_bot",
    "hotel_bot.house",
    "hotel_bot.house.builder",
    "hotel_bot.house.search",
    "hotel_bot.rl",
    "hotel_cli.tuning",
    "hotel_engine",
    "hotel_engine.events",
    "hotel_evaluator",
    "hotel_proto",
    "hotel_proto.v1.referee_pb2",
    "hotel_scoring.ratings",
    "hotel_scoring.sequential",
    "hotel_scoring.tournaments",
    "hotel_viewer",
    "hotel_viewer.chances",
    "hotel_viewer.review",
]
WORKER_MESSAGES = "hotel_contracts.jobs"


def python_api():
    for module in map(import_module, PYTHON_MODULES):
        yield f"python {module.__name__}"
        for name in _exported(module):
            yield from _describe(f"python {module.__name__}.{name}", getattr(module, name))


def _exported(module):
    if hasattr(module, "__all__"):
        return module.__all__
    defined = inspect.getmembers(module, lambda value: getattr(value, "__module__", "") == module.__name__)
    return [name for name, _ in defined if not name.startswith("_")]


def _describe(path, value):
    yield path
    if inspect.isclass(value) and issubclass(value, Enum):
        yield from (f"{path}.{member.name} = {member.value!r}" for member in value)
    elif inspect.isclass(value) and value.__module__.startswith("hotel_"):
        yield from _parameters(path, value)
        ours = [base for base in value.__mro__ if base.__module__.startswith("hotel_")]
        for name in {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}:
            if not name.startswith("_"):
                yield f"{path}.{name}"
                if inspect.isfunction(method := getattr(value, name, None)) or inspect.ismethod(method):
                    yield from _parameters(f"{path}.{name}", method)
    elif inspect.isfunction(value):
        yield from _parameters(path, value)


def _parameters(path, function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # An exception class has no signature.
        return
    for position, parameter in enumerate(each for each in parameters if each.name != "self"):
        place = f"{position}: " if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        yield f"{path}({place}{parameter.name})"
        if parameter.default is not parameter.empty:
            yield f"{path}({place}{parameter.name}) is optional"


def commands():
    from django.core.management import get_commands, load_command_class

    from hotel_cli.application import make_app

    yield from _command("command hotel", typer.main.get_command(make_app()))
    for name, app in get_commands().items():
        if app.startswith("hotel_platform."):
            usage = load_command_class(app, name).create_parser("hotel admin", name).format_usage()
            yield f"command hotel admin {name}"
            yield from (f"command hotel admin {name} {flag}" for flag in re.findall(r"--[\w-]+", usage))


def _command(path, command):
    yield path
    for parameter in command.params:
        yield from (f"{path} {flag}" for flag in parameter.opts + parameter.secondary_opts if flag[0] == "-")
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", subcommand)


def routes():
    from django.urls import get_resolver

    def walk(patterns, prefix):
        for each in patterns:
            path = prefix + re.sub(r"<[^>]+>", "*", str(each.pattern))
            yield from walk(each.url_patterns, path) if hasattr(each, "url_patterns") else [f"route {path}"]

    return walk(get_resolver().url_patterns, "/")


def http_api():
    """Each operation of the OpenAPI schema, with its query parameters and the JSON keys of its bodies."""
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    for route, methods in schema["paths"].items():
        for method, operation in methods.items():
            path = f"api {method.upper()} {re.sub(r'{[^}]+}', '*', route)}"
            yield path
            yield from (f"{path} ?{p['name']}" for p in operation.get("parameters", []) if p["in"] == "query")
            bodies = {code: body for code, body in operation["responses"].items() if code.startswith("2")}
            for side, body in (bodies | {"request": operation.get("requestBody", {})}).items():
                for content in list(body.get("content", {}).values())[:1]:
                    if keys := sorted(set(_json_keys(content["schema"], schema["components"]["schemas"]))):
                        yield from (f"{path} {side} {key}" for key in keys)


def _json_keys(schema, definitions, prefix=""):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for name, value in schema.get("properties", {}).items():
        yield prefix + name
        yield from _json_keys(value, definitions, f"{prefix}{name}.")
    yield from (f"{prefix}={value}" for value in schema.get("enum", []))
    inner = [schema.get("items"), *(s for key in ("allOf", "anyOf", "oneOf") for s in schema.get(key, []))]
    for each in filter(None, inner):
        yield from _json_keys(each, definitions, prefix)


def worker_api():
    """The Celery task, and the JSON that the platform and its workers exchange."""
    import msgspec

    messages = import_module(WORKER_MESSAGES)
    yield f"task {messages.RUN_JOB}"
    kinds = {name: getattr(messages, name) for name in ("Hello", "Claim", "Heartbeat", "GiveUp", "Report")}
    for name, kind in (kinds | {"job": messages.JobSpec}).items():
        schema = msgspec.json.schema(kind)
        yield from (f"worker {name} {key}" for key in _json_keys(schema, schema["$defs"]))


def settings():
    """Each documented environment variable that the source still reads."""
    root = Path(__file__).parents[2]
    limits = import_module(WORKER_MESSAGES).Limits.__struct_fields__
    source = [path.read_text() for path in root.glob("*/hotel_*/**/*.py") if path.parts[-1][:5] != "test_"]
    source += [path.read_text() for path in [root / "hatch_build.py", *root.glob("deploy/*.yaml")]]
    read = {*re.findall(r"""["'{](HOTEL_[A-Z0-9_]+)""", "".join(source))}
    read |= {f"HOTEL_LIMIT_{name.upper()}" for name in limits}
    documented = re.findall(r"HOTEL_[A-Z0-9_]+", "".join(page.read_text() for page in root.glob("docs/*.md")))
    return (f"setting {name}" for name in read.intersection(documented))


def database():
    from django.apps import apps

    for app in apps.get_app_configs():
        if app.name.startswith("hotel_platform."):
            yield f"app {app.label}"
            for file in Path(app.path).glob("migrations/0*.py"):
                digest = hashlib.sha256(file.read_bytes()).hexdigest()
                yield f"migration {app.label}.{file.stem} {digest[:16]}"


def other_names():
    from hotel_bot.house import HOUSE_BOTS
    from hotel_engine import BUILT_IN_RULESETS
    from hotel_viewer import STATIC_DIR

    yield from (f"bot house:{name}" for name in HOUSE_BOTS)
    yield from (f"ruleset {name}" for name in BUILT_IN_RULESETS)
    embedded = ("viewer.css", "viewer.js", "board.js", "seats.js", "narrator.js", "deeds.js", "lens.js")
    yield from (f"static hotel_viewer/{n}" for n in embedded if (STATIC_DIR / "hotel_viewer" / n).is_file())


def list_surface():
    # In a new process with the engine from source, since a compiled function has no signature to inspect.
    command, root = [sys.executable, "-m", "tests.releases.surface"], Path(__file__).parents[2]
    return subprocess.check_output(command, cwd=root, env=os.environ | {"HOTEL_ENGINE": "source"}, text=True)


def main():
    from hotel_platform.launch import start_django

    with tempfile.TemporaryDirectory() as data:
        os.environ["HOTEL_DATA"] = data
        start_django()
        parts = python_api, commands, routes, http_api, worker_api, settings, database, other_names
        print(*sorted({line for part in parts for line in part()}), sep="\n")


if __name__ == "__main__":
    main()
