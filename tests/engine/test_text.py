"""The limits that all TOML and JSON from users share."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotel_engine import RulesetError, load_ruleset, ruleset_from_dict, ruleset_to_dict
from hotel_engine.text import parse_json, parse_toml

COSTLY_TOML = {
    "dotted key": ("a." * 8 + "a = 1", "key of more than 8 parts"),
    "quoted parts": ("""'a' . "\\"".""" * 5000 + "a = 1", "key of more than 8 parts"),
    "no-break spaces": ("a\N{NO-BREAK SPACE}." * 5000 + "a = 1", "key of more than 8 parts"),
    "table": ("[[" + "a." * 5000 + "a]]", "key of more than 8 parts"),
    "inline key": ("a = {" + "1." * 5000 + "a = 1}", "key of more than 8 parts"),
    "arrays": ("a = " + "[" * 9 + "]" * 9, "nested too deeply"),
    "inline tables": ("a = " + "{a = " * 5000, "nested too deeply"),
    **{
        f"number {prefix}": (f"a = {prefix}{'1_' * 5000}1", "more than 100 characters")
        for prefix in ("", "-", "0x", "0o", "0b", "0.", "1e+")
    },
}


@pytest.mark.parametrize(("text", "complaint"), COSTLY_TOML.values(), ids=COSTLY_TOML)
def test_costly_toml_is_refused_with_its_line(text, complaint):
    with pytest.raises(ValueError, match=f"line 2 .*{complaint}"):
        parse_toml(f"# It's fine.\n{text}".encode())


def test_toml_at_the_limits_is_read():
    text = f"{'a.' * 7}a = {'[' * 8}{'1' * 100}{']' * 8}\nb = [{'1.5, [], ' * 20}]"
    assert parse_toml(text.encode()) == tomllib.loads(text)


@given(
    quote=st.sampled_from(['"', "'", '"""', "'''", "#"]),
    parts=st.lists(st.sampled_from(['"', "'", "\\", "\n", "#", "a." * 9, "[" * 9, "1" * 101]), max_size=5),
)
def test_strings_and_comments_neither_count_nor_hide_what_follows(quote, parts):
    body = "".join(parts)
    text = "#" + body.replace("\n", "") if quote == "#" else f"a = {quote}{body}{quote}"
    try:
        expected = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return
    assert parse_toml(text.encode()) == expected
    with pytest.raises(ValueError, match="8 parts"):
        parse_toml(f"{text}\n{'b.' * 8}b = 1".encode())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("9" * 101, "more than 100 digits"),
        (json.dumps([[]] * 200_000), "too many values"),
        ("[" + "0," * 2_300_000 + "0]", "too many values"),
    ],
    ids=["number", "lists", "values"],
)
def test_costly_json_is_refused(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        parse_json(text.encode())


@pytest.mark.parametrize("value", [16**5000, [-(16**5000)]], ids=["number", "list"])
def test_a_number_too_long_to_print_still_gets_its_error(value):
    with pytest.raises(RulesetError, match=r"salary must be a whole number.*hundreds of digits"):
        ruleset_from_dict(ruleset_to_dict(load_ruleset()) | {"salary": value})
