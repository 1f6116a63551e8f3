"""Debts, auctions, bankruptcy and the end of the game."""

import pytest

from hotel_engine import Auction, Decision, EndReason, Result, Site, Stay
from hotel_engine.events import Bankrupt, BillCancelled, KnockedDown, Paid, Reason, WrittenOff
from tests.engine.positions import classic_with, is_to_move, list_legal, make_state, play

ROYAL = Site("royal", 1, 5, (13,))
SAFARI = Site("safari", 0, 4, (27, 28))


def after_a_stay(*sites, cash, **more):
    """Seat 0 has run up 1200 at seat 1's Royal."""
    state = make_state(ROYAL, *sites, at=12, cash=cash, **more)
    return state, play(state, "0 move 1", "0 nights 2")


def after_a_double_permit(*sites, cash):
    """Seat 0 must pay 3600 for the Boomerang's building."""
    state = make_state(Site("boomerang", 0), *sites, cash=cash)
    play(state, "0 move 2", "0 plan boomerang 1", "0 permit double")
    return state


# A stay


def test_a_guest_pays_all_its_cash_at_once_and_then_picks_a_deed():
    state, _ = after_a_stay(SAFARI, Site("fujiyama", 0), cash=(200, 1000))
    assert (state.cash, state.stay) == ((0, 1200), Stay("royal", 1000))
    assert list_legal(state) == ["sell fujiyama", "sell safari"]


def test_a_debtor_with_one_deed_is_not_asked_which():
    state, _ = after_a_stay(SAFARI, cash=(200, 1000))
    assert (state.decision, state.auction) == (Decision.BID, Auction("safari", (1,)))


def test_a_guest_sells_until_the_bill_is_paid_and_keeps_the_change():
    state, _ = after_a_stay(SAFARI, Site("fujiyama", 0), Site("waikiki", 0), cash=(200, 5000))
    play(state, "0 sell fujiyama", "1 bid 400")
    assert state.stay == Stay("royal", 600)
    play(state, "0 sell safari", "1 bid 900")
    assert (state.cash, state.stay, state.decision) == ((300, 4900), None, Decision.PLAN)


def test_what_is_owed_when_no_deed_is_left_is_written_off():
    state, events = after_a_stay(cash=(200, 1000, 50))
    assert events[1:] == [Paid(0, 1, 200, Reason.RENT, "royal"), WrittenOff(0, 1000), Bankrupt(0)]
    assert state.cash == (0, 1200, 50)


def test_a_guest_who_can_just_pay_sells_nothing_and_stays_in_with_a_deed():
    state, _ = after_a_stay(SAFARI, cash=(1200, 0))
    assert (state.cash, state.out, state.site("safari")) == ((0, 1200), (), SAFARI)


# A building bill


def test_a_building_bill_is_paid_in_one_piece_once_sales_cover_it():
    state = after_a_double_permit(SAFARI, cash=(3000, 5000))
    assert (state.cash[0], list_legal(state)) == (3000, ["sell boomerang", "sell safari"])
    events = play(state, "0 sell safari", "1 bid 700")
    assert Paid(0, None, 3600, Reason.BUILDING, "boomerang") in events
    assert (state.cash[0], state.site("boomerang").built) == (100, 1)


def test_selling_the_planned_site_cancels_the_bill_and_leads_on_to_the_facilities():
    state = after_a_double_permit(Site("fujiyama", 0, 3), cash=(3000, 5000))
    assert BillCancelled("boomerang") in play(state, "0 sell boomerang", "1 bid 1000")
    assert (state.cash[0], state.site("boomerang")) == (4000, Site("boomerang", 1))
    assert list_legal(state) == ["pass", "facilities fujiyama"]


# An auction


def test_bidding_goes_round_from_the_seat_after_the_debtor_and_a_pass_is_for_good():
    state, _ = after_a_stay(SAFARI, cash=(0, 9000, 9000, 9000))
    play(state, "1 bid 50", "2 pass", "3 bid 100", "1 bid 2000", "3 bid 2050")
    assert state.auction == Auction("safari", (1, 3), leader=3, high_bid=2050)
    play(state, "1 pass")
    assert state.cash == (850, 10200, 9000, 6950)


def test_a_bid_is_a_multiple_of_the_step_above_the_highest_and_within_cash():
    state, _ = after_a_stay(SAFARI, cash=(0, 120, 249))
    assert list_legal(state) == ["pass", "bid 50", "bid 100"]
    play(state, "1 bid 100")
    assert list_legal(state) == ["pass", "bid 150", "bid 200"]
    assert state.bid_range() == range(150, 201, 50)


def test_a_player_who_cannot_raise_has_passed_without_being_asked():
    state, _ = after_a_stay(SAFARI, cash=(0, 500, 549, 550))
    play(state, "1 bid 500")
    assert (state.seat, state.auction.bidders) == (3, (1, 3))


def test_players_who_are_out_do_not_bid():
    state, _ = after_a_stay(SAFARI, cash=(0, 500, 0, 500), out=(2,))
    assert state.auction.bidders == (1, 3)


def test_the_whole_hotel_goes_as_one_lot_with_no_reserve():
    state, _ = after_a_stay(SAFARI, cash=(0, 500, 500))
    play(state, "1 pass", "2 bid 50")
    assert state.site("safari") == Site("safari", 2, 4, (27, 28))


def test_with_no_bid_the_hotel_is_knocked_down_and_its_spaces_are_free_again():
    state, _ = after_a_stay(Site("president", 0, 2, (12, 14)), cash=(0, 500, 500), others=(18,))
    assert KnockedDown("president") in play(state, "1 pass", "2 pass")
    assert state.site("president") == Site("president")
    play(state, "1 move 1")
    assert {"entrance royal 12", "entrance royal 14"} <= set(list_legal(state))


# Bankruptcy


def test_a_guest_left_with_no_cash_and_no_deed_is_out_even_if_it_paid_in_full():
    state, events = after_a_stay(cash=(1200, 0, 50))
    assert events[1:] == [Paid(0, 1, 1200, Reason.RENT, "royal"), Bankrupt(0)]
    assert (state.out, state.positions[0]) == ((0,), 0)


def test_bankruptcy_is_also_checked_after_the_action_of_the_space():
    state = after_a_double_permit(cash=(0, 500, 500))
    play(state, "1 pass", "2 pass")
    assert state.out == (0,)


def test_a_six_gives_a_bankrupt_nothing():
    state = make_state(ROYAL, at=7, cash=(50, 50, 50))
    play(state, "0 move 6", "0 nights 6")
    assert is_to_move(state, 1)


# The end


def test_the_last_player_left_wins_and_the_last_one_out_comes_next():
    state, _ = after_a_stay(cash=(100, 50, 0, 0), out=(3, 2), turns=40)
    royal = 2500 + 3600 + 2600 + 1800 + 1800 + 3000 + 200
    assert state.result == Result(
        EndReason.LAST_STANDING, 41, (2, 1, 3, 4), (0, 150, 0, 0), (0, 150 + royal, 0, 0)
    )


def test_the_turn_limit_ends_the_game_once_that_turn_is_complete_even_after_a_six():
    state = make_state(Site("royal", 0), turns=999)
    play(state, "0 move 6")
    assert state.result is None
    play(state, "0 pass")
    assert (state.result.reason, state.result.turns) == (EndReason.TURN_LIMIT, 1000)


def test_last_standing_goes_before_the_turn_limit():
    state, _ = after_a_stay(cash=(100, 50), turns=999)
    assert state.result.reason is EndReason.LAST_STANDING


def test_worth_counts_printed_costs_whatever_was_paid():
    state = make_state(
        Site("boomerang", 1), Site("safari", 0, 2, (27, 28)), ruleset=classic_with(max_turns=1)
    )
    play(state, "0 move 3", "0 buy boomerang")
    assert state.result.worth == (11750 + 500 + 2000 + 2600 + 1200 + 2 * 150, 12250, 12000)


@pytest.mark.parametrize(
    ("cash", "places"), [((900, 900, 50), (1, 1, 3)), ((50, 900, 50), (2, 1, 2)), ((50, 50, 50), (1, 1, 1))]
)
def test_equal_worth_shares_the_better_place(cash, places):
    state = make_state(cash=cash, turns=999)
    play(state, "0 move 1")
    assert state.result.places == places
