"""The rules of a turn, in its order. Spaces and prices are the classic board's."""

import pytest

from hotel_engine import Decision, Die, HotelError, Site, State, ruleset_to_dict
from hotel_engine.events import Paid, Reason, Stayed
from tests.engine.positions import (
    CLASSIC,
    EYES_OPEN,
    LE_GRAND,
    classic_with,
    is_to_move,
    list_legal,
    make_state,
    play,
)

# Set-up


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_all_start_in_the_car_park_with_12000_and_seat_0_moves(seats):
    state = State(CLASSIC, seats)
    assert (state.cash, state.positions) == ((12000,) * seats, (0,) * seats)
    assert state.sites == tuple(Site(hotel.id) for hotel in CLASSIC.hotels)
    assert is_to_move(state, 0)


@pytest.mark.parametrize("seats", [-1, 0, 1, 5, 10**30])
def test_hotel_is_for_two_to_four(seats):
    with pytest.raises(HotelError, match="2 to 4 players"):
        State(CLASSIC, seats)


# 1. Move


@pytest.mark.parametrize("face", range(1, 7))
def test_a_first_roll_of_n_reaches_space_n(face):
    state = make_state()
    play(state, f"0 move {face}")
    assert state.positions == (face, 0, 0)


def test_the_last_space_leads_to_space_1_and_not_to_the_car_park():
    state = make_state(at=31)
    play(state, "0 move 1")
    assert state.positions[0] == 1


def test_a_car_drives_on_past_every_occupied_space():
    state = make_state(at=1, others=(4, 5))
    play(state, "0 move 3")
    assert state.positions == (6, 4, 5)


def test_cars_on_the_way_count_as_spaces():
    state = make_state(at=1, others=(2, 3))
    play(state, "0 move 3")
    assert state.positions[0] == 4


# 2. Lines


def test_the_salary_is_paid_for_driving_off_the_space_before_the_bank():
    state = make_state(at=7)
    assert play(state, "0 move 1") == [Paid(None, 0, 2000, Reason.SALARY, None)]
    assert state.cash == (14000, 12000, 12000)


def test_stopping_before_the_bank_line_pays_nothing():
    assert play(make_state(at=6), "0 move 1") == []


def test_an_extra_space_can_cross_a_line():
    state = make_state(at=6, others=(7,))
    play(state, "0 move 1")
    assert (state.positions[0], state.cash[0]) == (8, 14000)


@pytest.mark.parametrize(
    ("cash", "out", "salary"),
    [
        ((50, 50), (), 2000),
        ((50, 50, 0), (2,), 0),
        ((50, 50, 50, 0), (3,), 2000),
        ((50, 50, 0, 0), (3, 2), 0),
    ],
)
def test_the_salary_stops_when_a_larger_table_is_down_to_two(cash, out, salary):
    state = make_state(at=7, cash=cash, out=out)
    play(state, "0 move 1")
    assert state.cash[0] == 50 + salary


def test_the_town_hall_sells_one_entrance_for_each_hotel():
    state = make_state(Site("boomerang", 0, 1), Site("waikiki", 0, 1), at=26)
    play(state, "0 move 1", "0 entrance boomerang 4")
    assert list_legal(state) == ["pass", *(f"entrance waikiki {space}" for space in range(17, 22))]
    play(state, "0 entrance waikiki 18")
    assert state.decision is Decision.PLAN
    assert state.cash[0] == 12000 - 100 - 200
    assert state.site("boomerang").entrances == (4,)


def test_passing_leaves_the_town_hall():
    state = make_state(Site("boomerang", 0, 1), at=26)
    play(state, "0 move 1", "0 pass")
    assert state.decision is Decision.FACILITIES


def test_the_town_hall_offers_only_what_cash_covers():
    state = make_state(Site("boomerang", 0, 1), Site("waikiki", 0, 1), at=26, cash=(100, 50))
    play(state, "0 move 1")
    assert list_legal(state) == ["pass", *(f"entrance boomerang {space}" for space in range(3, 7))]


@pytest.mark.parametrize(("bank", "town_hall", "cash_at_town_hall"), [(1, 2, 14000), (2, 1, 12000)])
def test_lines_are_settled_in_the_order_crossed(bank, town_hall, cash_at_town_hall):
    ruleset = classic_with(bank_line_after=bank, town_hall_line_after=town_hall)
    state = make_state(Site("royal", 0, 1), at=1, ruleset=ruleset)
    play(state, "0 move 3")
    assert (state.decision, state.cash[0]) == (Decision.TOWN_HALL, cash_at_town_hall)
    play(state, "0 pass")
    assert state.cash[0] == 14000


def test_lines_are_settled_before_the_stay():
    state = make_state(Site("boomerang", 0, 1), Site("safari", 1, 1, (27,)), at=26)
    play(state, "0 move 1")
    assert state.decision is Decision.TOWN_HALL
    play(state, "0 pass")
    assert state.die is Die.NIGHTS


# 3. Stay


def test_the_royal_with_two_extensions_has_two_stars_and_costs_1200_for_four_nights():
    state = make_state(Site("royal", 1, 3, (13,)), at=12)
    events = play(state, "0 move 1", "0 nights 4")
    assert CLASSIC.hotel("royal").phases[2].stars == 2
    assert events == [Stayed(0, "royal", 4, 1200), Paid(0, 1, 1200, Reason.RENT, "royal")]
    assert state.cash == (10800, 13200, 12000)


def test_a_royal_whose_third_building_has_three_stars_costs_1400_for_four_nights():
    hotels = ruleset_to_dict(CLASSIC)["hotels"]
    hotels[CLASSIC.index_of("royal")]["buildings"][2] |= {"stars": 3, "night": 350}
    state = make_state(Site("royal", 1, 3, (13,)), at=12, ruleset=classic_with(hotels=hotels))
    play(state, "0 move 1", "0 nights 4")
    assert state.cash == (10600, 13400, 12000)


def test_the_last_phase_built_sets_the_price_of_a_night():
    prices = [make_state(Site("royal", 1, built)).night_price("royal") for built in range(6)]
    assert prices == [0, 150, 300, 300, 450, 600]


def test_nobody_stays_at_their_own_hotel():
    state = make_state(Site("royal", 0, 1, (13,)), at=12)
    assert play(state, "0 move 1") == []
    assert state.decision is Decision.PLAN


def test_only_the_space_with_the_entrance_brings_a_stay():
    state = make_state(Site("royal", 1, 1, (13, 14)), at=12)
    assert play(state, "0 move 3") == []
    assert is_to_move(state, 1)


# 4. The space's action


def test_the_action_of_the_space_follows_a_stay():
    state = make_state(Site("royal", 1, 1, (12,)), at=11)
    play(state, "0 move 1", "0 nights 1")
    assert list_legal(state) == ["pass", "buy president"]


def test_one_site_beside_the_space_is_bought_from_the_bank_at_its_land_price():
    state = make_state()
    play(state, "0 move 3")
    assert list_legal(state) == ["pass", "buy boomerang", "buy fujiyama"]
    assert play(state, "0 buy fujiyama") == [Paid(0, None, 1000, Reason.LAND, "fujiyama")]
    assert state.site("fujiyama").owner == 0
    assert is_to_move(state, 1)


def test_an_opponents_bare_land_is_taken_at_the_compulsory_price():
    state = make_state(Site("fujiyama", 2))
    play(state, "0 move 3", "0 buy fujiyama")
    assert (state.site("fujiyama").owner, state.cash) == (0, (11500, 12000, 12500))
    assert is_to_move(state, 1)


def test_built_land_and_ones_own_are_not_for_sale():
    state = make_state(Site("fujiyama", 2, 1), Site("boomerang", 0))
    play(state, "0 move 3")
    assert is_to_move(state, 1)


@pytest.mark.parametrize(("cash", "sites"), [(999, ["boomerang"]), (1000, ["boomerang", "fujiyama"])])
def test_land_is_offered_only_when_cash_covers_it(cash, sites):
    state = make_state(cash=(cash, 50))
    play(state, "0 move 3")
    assert list_legal(state) == ["pass", *(f"buy {site}" for site in sites)]


@pytest.mark.parametrize(("cash", "most"), [(0, 1), (6199, 1), (6200, 2), (9800, 4), (99000, 4)])
def test_one_building_may_always_be_declared_and_more_if_cash_covers_them(cash, most):
    state = make_state(Site("royal", 0), cash=(cash, 50))
    play(state, "0 move 2")
    assert list_legal(state) == ["pass", *(f"plan royal {count}" for count in range(1, most + 1))]


def test_facilities_are_never_planned():
    state = make_state(Site("royal", 0, 4))
    play(state, "0 move 2")
    assert state.decision is Decision.FACILITIES


@pytest.mark.parametrize(
    ("permit", "bill", "built"), [("red", 0, 1), ("green", 4400, 3), ("free", 0, 3), ("double", 8800, 3)]
)
def test_the_permit_sets_the_bill_for_the_next_buildings(permit, bill, built):
    state = make_state(Site("royal", 0, 1))
    play(state, "0 move 2", "0 plan royal 2", f"0 permit {permit}")
    assert (state.cash[0], state.site("royal").built) == (12000 - bill, built)
    assert is_to_move(state, 1)


def test_a_free_entrance_is_one_entrance_and_needs_no_cash():
    state = make_state(Site("boomerang", 0, 1), Site("royal", 0, 1), at=18, cash=(0, 50))
    assert play(state, "0 move 1", "0 entrance royal 13") == []
    assert state.site("royal").entrances == (13,)
    assert is_to_move(state, 1)


def test_a_free_entrance_comes_on_top_of_one_from_the_town_hall():
    state = make_state(Site("royal", 0, 1), at=26)
    play(state, "0 move 4", "0 entrance royal 13", "0 entrance royal 14")
    assert (state.site("royal").entrances, state.cash[0]) == ((13, 14), 11800)


@pytest.mark.parametrize("built", [0, 1, 4])
def test_a_free_phase_is_the_main_building_an_extension_or_the_facilities(built):
    state = make_state(Site("royal", 0, built), at=10)
    play(state, "0 move 1", "0 build royal")
    assert (state.site("royal").built, state.cash[0]) == (built + 1, 12000)


def test_a_finished_hotel_has_no_free_phase():
    state = make_state(Site("royal", 0, 5), at=10)
    play(state, "0 move 1")
    assert is_to_move(state, 1)


def test_a_plain_space_offers_nothing():
    state = make_state(Site("royal", 0, 1))
    play(state, "0 move 1")
    assert is_to_move(state, 1)


@pytest.mark.parametrize("start", [11, 12, 18, 10], ids=["buy", "plan", "free_entrance", "free_phase"])
def test_the_action_of_every_space_may_be_passed(start):
    state = make_state(Site("royal", 0, 1), at=start)
    sites = state.sites
    assert play(state, "0 move 1", "0 pass") == []
    assert state.sites == sites
    assert is_to_move(state, 1)


# Entrances


def test_an_entrance_needs_the_main_building():
    state = make_state(Site("royal", 0), at=18)
    play(state, "0 move 1")
    assert is_to_move(state, 1)


def test_a_space_holds_one_entrance_whichever_side_took_it_first():
    state = make_state(Site("boomerang", 0, 1, (3,)), Site("fujiyama", 1, 1, (4, 5)), at=18)
    play(state, "0 move 1")
    assert list_legal(state) == ["pass", "entrance boomerang 6"]


def test_a_hotel_without_an_entrance_must_take_its_first_entrance():
    state = make_state(Site("boomerang", 0, 1), at=26, ruleset=LE_GRAND)
    play(state, "0 move 1")
    assert list_legal(state) == ["pass", "entrance boomerang 3"]


def test_a_first_entrance_is_reserved_even_for_a_hotel_that_nobody_owns():
    state = make_state(Site("fujiyama", 0, 1, (8,)), at=26, ruleset=LE_GRAND)
    play(state, "0 move 1")
    assert LE_GRAND.space(3).right == "fujiyama"
    assert "entrance fujiyama 4" in list_legal(state)
    assert "entrance fujiyama 3" not in list_legal(state)


# 5. Facilities


def test_facilities_are_bought_on_any_space_without_a_permit_until_the_player_passes():
    state = make_state(
        Site("boomerang", 0, 1), Site("fujiyama", 0, 3), Site("royal", 0, 4), Site("safari", 0, 2)
    )
    play(state, "0 move 1", "0 facilities fujiyama")
    assert list_legal(state) == ["pass", "facilities boomerang", "facilities royal"]
    play(state, "0 facilities royal", "0 pass")
    assert (state.cash[0], state.site("royal").built) == (12000 - 500 - 3000, 5)
    assert is_to_move(state, 1)


@pytest.mark.parametrize(
    ("start", "steps"), [(12, ["0 plan boomerang 1", "0 permit green"]), (10, ["0 build boomerang"])]
)
def test_facilities_are_not_offered_in_the_turn_of_the_last_building(start, steps):
    state = make_state(Site("boomerang", 0), at=start)
    play(state, "0 move 1", *steps)
    assert is_to_move(state, 1)


@pytest.mark.parametrize(("cash", "decision"), [(249, None), (250, Decision.FACILITIES)])
def test_facilities_are_offered_only_when_cash_covers_them(cash, decision):
    state = make_state(Site("boomerang", 0, 1), cash=(cash, 50))
    play(state, "0 move 1")
    assert state.decision is decision


def test_a_red_permit_leads_on_to_the_facilities():
    state = make_state(Site("boomerang", 0, 1), Site("royal", 0))
    play(state, "0 move 2", "0 plan royal 1", "0 permit red")
    assert list_legal(state) == ["pass", "facilities boomerang"]


# 6. The next turn


def test_a_six_gives_another_turn_which_counts_as_a_later_one():
    state = make_state(Site("boomerang", 0))
    play(state, "0 move 6", "0 plan boomerang 1", "0 permit green", "0 move 2")
    assert (state.turns, list_legal(state)) == (2, ["pass", "facilities boomerang"])


def test_six_nights_give_no_extra_turn():
    state = make_state(Site("royal", 1, 1, (13,)), at=12)
    play(state, "0 move 1", "0 nights 6")
    assert is_to_move(state, 1)


def test_the_turn_goes_round_the_seats_that_are_still_in():
    state = make_state(cash=(50, 0, 50, 50), out=(1,))
    play(state, "0 move 1", "2 move 2", "3 move 4")
    assert is_to_move(state, 0)


# Keep your eyes open


@pytest.mark.parametrize(("answer", "cash"), [("claim", 14000), ("pass", 12000)])
def test_with_explicit_claims_the_mover_is_asked_once_for_its_salary(answer, cash):
    state = make_state(at=7, ruleset=EYES_OPEN)
    play(state, "0 move 1")
    assert list_legal(state) == ["pass", "claim"]
    play(state, f"0 {answer}")
    assert state.cash[0] == cash
    assert is_to_move(state, 1)


def test_no_claim_is_asked_when_no_salary_is_due():
    state = make_state(at=7, cash=(50, 50, 0), out=(2,), ruleset=EYES_OPEN)
    play(state, "0 move 1")
    assert is_to_move(state, 1)


def test_the_owner_claims_before_the_guest_rolls_the_nights():
    state = make_state(Site("royal", 2, 1, (12,)), at=11, ruleset=EYES_OPEN)
    play(state, "0 move 1", "2 claim", "0 nights 2")
    assert state.cash == (11700, 12000, 12300)


def test_unclaimed_rent_is_lost_and_the_turn_goes_on_without_a_roll():
    state = make_state(Site("royal", 2, 1, (12,)), at=11, ruleset=EYES_OPEN)
    assert play(state, "0 move 1", "2 pass") == []
    assert (state.seat, state.decision) == (0, Decision.BUY)
