import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from hotel_engine import BUILT_IN_RULESETS, Bid, State, load_ruleset, parse_action
from hotel_proto import PROTO_FILE
from hotel_proto.positions import StateWriter, state_of, write_choices
from hotel_proto.rulesets import ruleset_message, ruleset_of
from hotel_proto.v1 import referee_pb2 as pb


def positions(name, games=6):
    """Every position of some random games that a bot could be sent."""
    random = Random(1)
    for game in range(games):
        state = State(load_ruleset(name), 2 + game % 3)
        while not state.is_over:
            state.apply(random.choice(state.faces() or state.legal_actions()[:6]))
            if not state.is_chance:
                yield state


@pytest.mark.parametrize("name", BUILT_IN_RULESETS)
def test_a_ruleset_survives_the_wire(name):
    sent = ruleset_message(load_ruleset(name)).SerializeToString()
    assert ruleset_of(pb.Ruleset.FromString(sent)) == load_ruleset(name)


@pytest.mark.parametrize("name", BUILT_IN_RULESETS)
def test_a_message_holds_the_whole_position(name):
    writer = StateWriter()
    for state in positions(name):
        writer.write(state, sent := pb.State())
        message = pb.State.FromString(sent.SerializeToString())
        assert state_of(state.ruleset, message) == state
        assert [(site.night, site.worth) for site in message.sites] == [
            (state.night_price(site.hotel), state.site_worth(site.hotel)) for site in state.sites
        ]


def test_actions_and_bids_together_are_the_legal_actions():
    verbs = set()
    for state in positions("eyes-open", games=12):
        write_choices(state, decision := pb.Decision())
        actions, bids = decision.actions, decision.bids
        listed = [parse_action(action.text) for action in actions]
        amounts = range(bids.least, bids.most + 1, bids.step) if decision.HasField("bids") else []
        assert listed + [Bid(amount) for amount in amounts] == state.legal_actions()
        assert [action.price for action in actions] == [state.price(action) for action in listed]
        for action in actions:
            verb = pb.Verb.Name(action.verb).removeprefix("VERB_").lower()
            assert " ".join(str(word) for word in (verb, action.hotel, action.number) if word) == action.text
            verbs.add(action.verb)
    assert verbs == set(pb.Verb.values()) - {pb.VERB_UNSPECIFIED}


def test_the_generated_code_is_that_of_the_proto_file(tmp_path):
    root = PROTO_FILE.parents[2]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{root}", f"--python_out={tmp_path}"]
    subprocess.run([*protoc, f"--pyi_out={tmp_path}", PROTO_FILE], check=True)
    for name in ("referee_pb2.py", "referee_pb2.pyi"):
        assert (tmp_path / "hotel_proto/v1" / name).read_text() == PROTO_FILE.with_name(name).read_text()


def test_no_released_field_or_value_has_changed():
    """fields.txt only ever gains lines."""
    messages, enums = pb.DESCRIPTOR.message_types_by_name.values(), pb.DESCRIPTOR.enum_types_by_name.values()
    now = [f"{m.name}.{field.name} {field.number} {field.type}" for m in messages for field in m.fields]
    now += [f"{enum.name}.{value.name} {value.number}" for enum in enums for value in enum.values]
    assert sorted(now) == Path(__file__).with_name("fields.txt").read_text().splitlines()
