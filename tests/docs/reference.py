"""Writes docs/sdk.md from the SDK's docstrings: ./dev reference"""

import griffe

from tests.docs.pages import ROOT

PAGE = ROOT / "docs" / "sdk.md"
MODULES = [
    "hotel_bot",
    "hotel_bot.house",
    "hotel_bot.tuning",
    "hotel_bot.rl",
    "hotel_engine",
    "hotel_evaluator",
]
INTRODUCTION = """\
# Python API reference

Look up the classes and functions that a Python bot can import. [Your first bot](first-bot.md) and
[The engine](engine.md) show how to use them. `./dev reference` generates this page from the docstrings.
"""


def render():
    loader = griffe.GriffeLoader(search_paths=[ROOT / "sdk", ROOT / "engine"], allow_inspection=False)
    for package in ("hotel_bot", "hotel_engine", "hotel_evaluator"):
        loader.load(package)
    parts = [INTRODUCTION]
    for module in (loader.modules_collection[name] for name in MODULES):
        parts += [f"## `{module.path}`\n", _docstring(module)]
        for name in module.exports:
            member = module[name]
            parts += _section(name, member.final_target if member.is_alias else member)
    return "\n".join(filter(None, parts))


def _section(name, member):
    yield f"### `{name}`\n"
    yield f"    {_signature(name, member)}\n"
    yield _docstring(member)
    if member.is_class:
        yield "".join(_item(key, each) for key, each in member.members.items() if not key.startswith("_"))


def _item(name, member):
    summary = " ".join(_docstring(member).split())
    return f"- `{_signature(name, member)}`{': ' if summary else ''}{summary}\n"


def _signature(name, member):
    if member.is_class:
        bases = ", ".join(map(str, member.bases))
        header = f"class {name}({bases})" if bases else f"class {name}"
        init = member.members.get("__init__")
        return f"{header}\n    {name}({_parameters(init)})" if init and _parameters(init) else header
    if member.is_function:
        return f"{name}({_parameters(member)}) -> {member.returns}"
    if member.annotation and str(member.annotation) != "Final":
        return f"{name}: {member.annotation}"
    return name


def _parameters(function):
    parts = []
    for parameter in function.parameters:
        if parameter.kind is griffe.ParameterKind.keyword_only and "*" not in parts:
            parts.append("*")
        if parameter.name not in ("self", "cls") and not parameter.name.startswith("_"):
            default = "" if parameter.default is None else f" = {parameter.default}"
            parts.append(f"{parameter.name}: {parameter.annotation}{default}")
    return ", ".join(parts)


def _docstring(member):
    return f"{member.docstring.value}\n" if member.docstring else ""


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
