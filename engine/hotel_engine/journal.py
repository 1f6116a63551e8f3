"""Puts what the machine does into events, while a step is traced."""

from hotel_engine import events
from hotel_engine.codes import NOBODY
from hotel_engine.records import Reason
from hotel_engine.ruleset import Ruleset


class Journal:
    """Hotels come in as indexes, and go out as ids."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._hotels = ruleset.hotels
        self.events: list[events.Event] = []

    def paid(self, payer: int, payee: int, amount: int, reason: Reason, hotel: int) -> None:
        name = None if hotel == NOBODY else self._hotels[hotel].id
        self.events.append(events.Paid(_seat(payer), _seat(payee), amount, reason, name))

    def stayed(self, guest: int, hotel: int, nights: int, bill: int) -> None:
        self.events.append(events.Stayed(guest, self._hotels[hotel].id, nights, bill))

    def built(self, hotel: int, phases: int) -> None:
        self.events.append(events.Built(self._hotels[hotel].id, phases))

    def auction_opened(self, seller: int, hotel: int) -> None:
        self.events.append(events.AuctionOpened(seller, self._hotels[hotel].id))

    def knocked_down(self, hotel: int) -> None:
        self.events.append(events.KnockedDown(self._hotels[hotel].id))

    def bill_cancelled(self, hotel: int) -> None:
        self.events.append(events.BillCancelled(self._hotels[hotel].id))

    def written_off(self, guest: int, amount: int) -> None:
        self.events.append(events.WrittenOff(guest, amount))

    def bankrupt(self, seat: int) -> None:
        self.events.append(events.Bankrupt(seat))


def _seat(seat: int) -> int | None:
    return None if seat == NOBODY else seat
