import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from hotel_engine import (
    BUILT_IN_RULESETS,
    Auction,
    Bid,
    Decision,
    Line,
    Project,
    Site,
    Snapshot,
    State,
    Stay,
    load_ruleset,
    parse_action,
)
from hotel_proto import PROTO_FILE
from hotel_proto.positions import StateWriter, write_legal_actions
from hotel_proto.rulesets import decode_ruleset, encode_ruleset
from hotel_proto.v1 import referee_pb2 as pb

DECISIONS = {getattr(pb, f"DECISION_KIND_{kind.name}"): kind for kind in Decision}
LINES = {pb.LINE_BANK: Line.BANK, pb.LINE_TOWN_HALL: Line.TOWN_HALL}


def decode_state(ruleset, message):
    stay, project, auction, has = message.stay, message.project, message.auction, message.HasField
    sites = [
        Site(site.hotel, site.owner if site.HasField("owner") else None, site.built, tuple(site.entrances))
        for site in message.sites
    ]
    leader = auction.leader if auction.HasField("leader") else None
    saved = Snapshot(
        cash=tuple(message.cash),
        positions=tuple(message.positions),
        sites=tuple(sites),
        mover=message.mover,
        seat=message.seat,
        decision=DECISIONS.get(message.decision),
        turns=message.turns,
        out=tuple(message.out),
        rolled_six=message.rolled_six,
        lines=tuple(LINES[line] for line in message.lines),
        served=tuple(message.served),
        just_built=message.just_built or None,
        stay=Stay(stay.hotel, stay.owed) if has("stay") else None,
        project=Project(project.hotel, project.buildings, project.bill) if has("project") else None,
        auction=Auction(auction.hotel, tuple(auction.bidders), leader, auction.high_bid)
        if has("auction")
        else None,
    )
    return State.restore(ruleset, saved)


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
    sent = encode_ruleset(load_ruleset(name)).SerializeToString()
    assert decode_ruleset(pb.Ruleset.FromString(sent)) == load_ruleset(name)


@pytest.mark.parametrize("name", BUILT_IN_RULESETS)
def test_a_message_holds_the_whole_position(name):
    writer = StateWriter(load_ruleset(name))
    for state in positions(name):
        writer.write(state, sent := pb.State())
        message = pb.State.FromString(sent.SerializeToString())
        assert decode_state(state.ruleset, message) == state
        assert [(site.night, site.worth) for site in message.sites] == [
            (state.night_price(site.hotel), state.site_worth(site.hotel)) for site in state.sites
        ]


def test_actions_and_bids_together_are_the_legal_actions():
    verbs = set()
    for state in positions("eyes-open", games=12):
        write_legal_actions(state, decision := pb.Decision())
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
