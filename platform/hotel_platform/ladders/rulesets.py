"""Parsing an organiser's custom ruleset, and writing any ruleset as a TOML file for download."""

import json

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from hotel_engine import (
    BUILT_IN_RULESETS,
    Ruleset,
    RulesetError,
    load_ruleset,
    parse_ruleset,
    ruleset_to_dict,
)


def parse_custom_ruleset(data: bytes) -> Ruleset:
    """Raise `RulesetError` if it is invalid. Pages show only its name, so it must not mimic a built-in."""
    ruleset = parse_ruleset(data)
    if ruleset.name in BUILT_IN_RULESETS and ruleset != load_ruleset(ruleset.name):
        raise RulesetError(f"It differs from the built-in {ruleset.name}. Give it another name.")
    return ruleset


def format_ruleset(ruleset: Ruleset) -> str:
    """Write a file that extends the closest built-in ruleset, so that a reader sees what differs."""
    own = ruleset_to_dict(ruleset)

    def format_extending(base: str) -> str:
        inherited = ruleset_to_dict(load_ruleset(base))
        keys = {key: value for key, value in own.items() if key == "name" or value != inherited.get(key)}
        return "".join(f"{key} = {_format_toml(value)}\n" for key, value in {"extends": base, **keys}.items())

    return min(map(format_extending, BUILT_IN_RULESETS), key=lambda text: (text.count("\n"), len(text)))


def ruleset_response(slug: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{slug}.toml")}
    return HttpResponse(text, content_type="application/toml; charset=utf-8", headers=headers)


def _format_toml(value: object, indent: str = "") -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_format_toml(item, indent)}" for key, item in value.items()) + " }"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        inner = f"{indent}  "
        return "[\n" + "".join(f"{inner}{_format_toml(item, inner)},\n" for item in value) + f"{indent}]"
    # TOML writes a ruleset's numbers, strings and simple lists the same way as JSON.
    return json.dumps(value, ensure_ascii=False)
