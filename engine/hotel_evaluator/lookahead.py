"""Positions one step ahead: after each face of a roll, and after each action of a decision."""

from collections.abc import Collection, Iterable, Sequence

from hotel_engine import Action, Bid, HotelError, Pass, Roll, State
from hotel_evaluator.model import Model


def after(state: State, step: Action | Roll) -> State:
    state = state.copy()
    state.apply(step)
    return state


def expand_rolls(states: Iterable[State]) -> list[State]:
    """Return six positions for each state, one for each face. One that awaits no roll is repeated."""
    return [
        each for state in states for each in [after(state, face) for face in state.faces()] or [state] * 6
    ]


def list_candidates(state: State) -> Sequence[Action]:
    """Return the legal actions. At an auction, return only a pass and a few bids."""
    auction, bids = state.auction, state.bid_range()
    if auction is None or not bids:
        return state.legal_actions()
    rivals = [state.cash[seat] for seat in auction.bidders if seat != state.seat]
    # This bid cannot be topped. Below it, raises are a tenth of the lot's worth, to keep auctions short.
    decisive = max([bids[0], *rivals])
    amounts = {decisive, min(decisive, bids[0] + state.site_worth(auction.hotel) // 10)}
    return [Pass(), *map(Bid, sorted({min(amount // bids.step * bids.step, bids[-1]) for amount in amounts}))]


def rate_actions(
    state: State,
    model: Model,
    actions: Sequence[Action] | None = None,
    faulted: Collection[int] | None = None,
    *,
    as_expert: bool = False,
) -> dict[Action, float]:
    """Return the deciding seat's chance to win after each action, as the mean over the roll that follows.

    Without `actions`, it rates all that are legal, except that only a few of the bids are included.
    With `as_expert` the seat is taken to go on playing by the model, which is best for a bot that does.
    """
    if state.decision is None:
        raise HotelError(f"There is nothing to decide in {state!r}.")
    actions = list_candidates(state) if actions is None else actions
    chances = model.evaluate(
        expand_rolls(after(state, action) for action in actions),
        faulted,
        expert=state.seat if as_expert else None,
    )
    return dict(zip(actions, chances[:, state.seat].reshape(-1, 6).mean(axis=1).tolist(), strict=True))
