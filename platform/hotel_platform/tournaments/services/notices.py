"""Notifying users of invitations and rulings, once they may see them."""

from collections.abc import Collection, Iterable

from hotel_platform import hooks
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.selectors.history import load_history
from hotel_scoring.tournaments import ExitKind


def notify_invited(tournament: Tournament, user_ids: Collection[int]) -> None:
    text = f"You are invited to the tournament {tournament}."
    notice = Notice(
        NoticeKind.INVITATION, text, tournament.get_absolute_url(), f"tournament:{tournament.slug}"
    )
    hooks.notify.call(user_ids, notice)


def notify_of_rulings(tournament: Tournament) -> None:
    """Tell authors of each public ruling, once. A ruling in a held round waits until that is revealed."""
    if not tournament.has_started:
        return
    history = load_history(tournament)
    if tournament.held_from is not None:
        history = history.as_of(tournament.held_from - 1)
    for each in history.exits:
        if each.kind == ExitKind.DISQUALIFIED:
            bot = tournament.entries.get(seed=each.entrant + 1).bot
            text = f"{bot} is disqualified from {tournament}: {each.reason}"
            _notify_authors(tournament, [each.entrant], text, f"exit:{each.entrant}")
    for number, played in enumerate(history.rounds, 1):
        for index, table in enumerate(played.tables, 1):
            if table.settlement:
                reason = table.settlement.reason
                text = f"An organiser settled your table in round {number} of {tournament}: {reason}"
                _notify_authors(tournament, table.entrants, text, f"table:{number}:{index}")


def _notify_authors(tournament: Tournament, entrants: Iterable[int], text: str, key: str) -> None:
    entries = tournament.entries.filter(seed__in=[each + 1 for each in entrants], people__isnull=False)
    notice = Notice(
        NoticeKind.RULING, text, tournament.get_absolute_url(), f"tournament:{tournament.pk}:{key}"
    )
    hooks.notify.call(set(entries.values_list("people", flat=True)), notice)
