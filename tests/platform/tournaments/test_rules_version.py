from io import BytesIO

import pytest

from hotel_platform.tournaments.models import Tournament
from hotel_scoring.tournaments import verify_archive
from tests.platform.tournaments.driver import TournamentDriver
from tests.scoring.tournaments.simulation import list_tables

# Best first. With these results, version 1 of the rules ends in a rematch.
ORDER = ["bot-06", "bot-05", "bot-04", "bot-03", "bot-02", "bot-01"]


@pytest.mark.parametrize(("is_running", "version"), [(True, 1), (False, 2)])
def test_an_upgrade_changes_the_pairing_only_of_a_swiss_that_has_not_started(arena, is_running, version):
    cup = TournamentDriver(arena, 6, format="swiss")
    if is_running:
        cup.start()
    Tournament.objects.update(rules_version=1)
    if not is_running:
        cup.start()
    cup.finish(lambda names: sorted(names, key=ORDER.index))
    verified = verify_archive(BytesIO(b"".join(arena.api().get(f"{cup.route}archive/").streaming_content)))
    assert (verified.problems, verified.tournament.plan.rules_version) == ((), version)
    pairs = list_tables(verified.tournament)
    assert (len(set(pairs)) < len(pairs)) == is_running
