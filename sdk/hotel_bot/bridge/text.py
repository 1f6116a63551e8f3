"""Writes rulesets and positions as the lines that a bot reads."""

from collections.abc import Iterable

from hotel_engine import Ruleset, Site, State


def format_line(*words: object) -> str:
    return " ".join(["-" if word is None else str(word) for word in words]) + "\n"


def _join(words: Iterable[object]) -> str:
    """Each word has a space before it."""
    return "".join([f" {word}" for word in words])


def format_game_start(ruleset: Ruleset, seat: int, seats: int) -> str:
    figures = ruleset.starting_cash, ruleset.salary, ruleset.bid_step, ruleset.max_turns, ruleset.claims
    lines = [
        format_line("game", seat, seats),
        format_line("rules", *figures, ruleset.bank_line_after, ruleset.town_hall_line_after),
        format_line("permits", *ruleset.planning_die),
    ]
    for number, space in enumerate(ruleset.spaces, 1):
        lines.append(format_line("space", number, space.kind, space.left, space.right))
    for hotel in ruleset.hotels:
        prices = hotel.land, hotel.compulsory, hotel.entrance
        lines.append(format_line("deed", hotel.id, *prices, hotel.first_entrance))
        for number, phase in enumerate(hotel.phases, 1):
            lines.append(format_line("phase", hotel.id, number, phase.cost, phase.stars, phase.night))
    return "".join(lines) + "start\n"


def format_next(state: State) -> str:
    """Name the decision or the die that comes next."""
    return state.decision or state.die or "over"


def format_choices(state: State) -> str:
    """Return the `action`, `bids` and `roll` lines."""
    if state.is_chance:
        return "".join([f"roll {chance:.12f} {roll}\n" for roll, chance in state.chance_outcomes()])
    if bids := state.bid_range():
        return f"action 0 pass\nbids {bids[0]} {bids[-1]} {bids.step}\n"
    return "".join([f"action {state.price(action)} {action}\n" for action in state.legal_actions()])


class PositionWriter:
    """Writes the positions of one ruleset. Sites seldom change, so it keeps their lines."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._sites: list[Site | None] = [None] * len(ruleset.hotels)
        self._site_lines = [""] * len(ruleset.hotels)

    def format(self, state: State) -> str:
        saved = state.save()
        for index, site in enumerate(saved.sites):
            # The engine reuses the object of an unchanged site, and `is` costs far less than `==`.
            if site is not self._sites[index]:
                self._sites[index] = site
                prices = state.night_price(site.hotel), state.site_worth(site.hotel)
                words = site.hotel, site.owner, site.built, *prices, *site.entrances
                self._site_lines[index] = format_line("site", *words)
        text = (
            f"position {saved.seat} {saved.mover} {saved.turns} {format_next(state)}\n"
            f"cash{_join(saved.cash)}\ncars{_join(saved.positions)}\nout{_join(saved.out)}\n"
            f"{''.join(self._site_lines)}turn {saved.rolled_six:d} {saved.just_built or '-'}\n"
        )
        if saved.lines:
            text += format_line("crossed", *saved.lines)
        if saved.served:
            text += format_line("served", *saved.served)
        if stay := saved.stay:
            text += format_line("stay", stay.hotel, stay.owed)
        if project := saved.project:
            text += format_line("project", project.hotel, project.buildings, project.bill)
        if sale := saved.auction:
            text += format_line("auction", sale.hotel, sale.leader, sale.high_bid, *sale.bidders)
        if result := state.result:
            return text + format_line("result", result.reason, *result.places)
        return text + format_choices(state)
