"""Rulesets from files and from plain data."""

import json
from dataclasses import replace
from importlib.resources import files

import pytest

from hotel_engine import (
    BUILT_IN_RULESETS,
    Claims,
    RulesetError,
    State,
    load_ruleset,
    parse_ruleset,
    ruleset_from_dict,
    ruleset_to_dict,
)
from tests.engine.positions import CLASSIC, EYES_OPEN

CLASSIC_TOML = files("hotel_engine").joinpath("rulesets/classic.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", BUILT_IN_RULESETS)
def test_a_built_in_ruleset_survives_json(name):
    ruleset = load_ruleset(name)
    again = ruleset_from_dict(json.loads(json.dumps(ruleset_to_dict(ruleset))))
    assert (again, hash(again), again.name) == (ruleset, hash(ruleset), name)


def test_eyes_open_is_classic_with_explicit_claims():
    assert replace(CLASSIC, name="eyes-open", claims=Claims.EXPLICIT) == EYES_OPEN


def test_a_file_may_extend_a_built_in_ruleset(tmp_path):
    path = tmp_path / "quick.toml"
    path.write_text('extends = "classic"\nname = "quick"\nmax_turns = 100\n')
    assert load_ruleset(path) == load_ruleset(str(path)) == replace(CLASSIC, name="quick", max_turns=100)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_an_editor_saved_it(encoding, newline):
    text = CLASSIC_TOML.replace("L'Etoile", "L'Étoile")
    assert parse_ruleset(text.replace("\n", newline).encode(encoding)) == parse_ruleset(text.encode())


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("salary = 2000", "", "salary is missing"),
        ("salary = 2000", "salery = 2000", "unknown key 'salery'"),
        ("salary = 2000", "salary = -1", "salary must be a whole number from 0 to 1,000,000,000, not -1"),
        ("salary = 2000", "salary = true", "salary must be a whole number"),
        ("salary = 2000", 'salary = "2000"', "salary must be a whole number"),
        ("salary = 2000", "salary = 2,000", "Not valid TOML: .*line 5.*'salary = 2,000'.*no separator"),
        ("salary = 2000", "salary: 2000", "Write = for the colon"),
        ('"automatic"', "automatic", "Put the text in quotes"),
        ('name = "classic"', "```toml", "Remove the lines of backticks"),
        ("salary = 2000", "salary = 2000000", "bid_step must be at least 100"),
        ("bid_step = 50", "bid_step = 0", "bid_step must be a whole number from 1"),
        ("max_turns = 1000", "max_turns = 10001", "max_turns must be a whole number from 1 to 10,000"),
        ('"automatic"', '"auto"', 'claims must be one of "automatic", "explicit"'),
        ('"red", ', "", "planning_die must have 6 entries, not 5"),
        (
            "bank_line_after = 7",
            "bank_line_after = 32",
            "bank_line_after must be a whole number from 1 to 31",
        ),
        ('{ kind = "plain" },', '{ kind = "plain" },' * 33, "spaces must have 4 to 62 entries, not 63"),
        ('right = "fujiyama"', 'right = "fuji"', r"spaces\[2\].right must be the id of a hotel"),
        ('right = "fujiyama"', 'rihgt = "fujiyama"', r"spaces\[2\] has the unknown key 'rihgt'"),
        ('id = "fujiyama"', 'id = "boomerang"', r"hotels\[2\].id repeats the id"),
        ('id = "royal"', 'id = "The Royal"', r"hotels\[5\].id must be an id of lower-case letters"),
        ('name = "Royal"', r'name = "\u001b[2J"', "without control characters"),
        ("land = 500", "land = 500\nfirst_entrance = 9", r"must be a space beside boomerang \(3, 4, 5, 6\)"),
        ("{ cost = 1800, stars = 1, night = 400 },", "", "buildings must have 1 to 14 entries, not 0"),
        ('name = "classic"', 'extends = "classic"', "name is missing"),
        ('name = "classic"', 'extends = "other.toml"', "extends must be one of: classic"),
        ('name = "classic"', "name = " + "[" * 5000, "nested too deeply"),
        ('name = "classic"', "#" * 140_000, "128 KiB at most"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_refused_with_the_file_and_the_key(tmp_path, old, new, complaint):
    path = tmp_path / "mine.toml"
    path.write_text(CLASSIC_TOML.replace(old, new, 1))
    with pytest.raises(RulesetError, match=rf"mine\.toml: .*{complaint}"):
        load_ruleset(path)


def test_a_ruleset_pasted_from_a_web_page_may_have_no_break_spaces():
    assert parse_ruleset(CLASSIC_TOML.replace(" ", "\N{NO-BREAK SPACE}").encode()) == CLASSIC


def test_two_hotels_cannot_reserve_one_space():
    data = ruleset_to_dict(CLASSIC)
    data["hotels"][0]["first_entrance"] = data["hotels"][1]["first_entrance"] = 3
    with pytest.raises(RulesetError, match="already the first entrance of boomerang"):
        ruleset_from_dict(data)


def test_a_hotel_must_be_beside_the_track():
    with pytest.raises(RulesetError, match=r"hotels\[1\] is beside no space"):
        parse_ruleset(CLASSIC_TOML.replace('left = "boomerang", ', "").encode())


def test_a_legacy_code_page_is_refused_with_its_line():
    with pytest.raises(RulesetError, match="line 2 is not UTF-8"):
        parse_ruleset('extends = "classic"\nname = "Hôtel"\n'.encode("cp1252"))


def test_an_unknown_name_lists_the_built_in_rulesets():
    with pytest.raises(RulesetError, match="one of: classic, le-grand, eyes-open"):
        load_ruleset("clasic")


def test_a_folder_is_not_a_ruleset(tmp_path):
    with pytest.raises(RulesetError, match="Cannot read the ruleset"):
        load_ruleset(tmp_path)


def test_asking_for_a_missing_hotel_or_space_says_what_there_is():
    with pytest.raises(RulesetError, match="Its hotels are: boomerang"):
        CLASSIC.hotel("ritz")
    with pytest.raises(RulesetError, match="spaces 1 to 31, not 0"):
        CLASSIC.space(0)


def test_a_ruleset_made_by_hand_is_still_held_to_the_size_of_a_word():
    with pytest.raises(RulesetError, match="4 to 62 spaces"):
        State(replace(CLASSIC, spaces=CLASSIC.spaces * 3), 2)
