"""Collects what `Machine` does as events, during `State.trace`."""

from hotel_engine import events
from hotel_engine.codes import NOBODY
from hotel_engine.ruleset import Ruleset


class EventRecorder:
    """Takes the machine's hotel indexes, and stores hotel ids in the events."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._hotels = ruleset.hotels
        self.events: list[events.Event] = []

    def paid(self, payer: int, payee: int, amount: int, reason: str, hotel: int) -> None:
        name = None if hotel == NOBODY else self._hotels[hotel].id
        self.events.append(events.Paid(_to_seat(payer), _to_seat(payee), amount, events.Reason(reason), name))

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


def _to_seat(seat: int) -> int | None:
    return None if seat == NOBODY else seat
