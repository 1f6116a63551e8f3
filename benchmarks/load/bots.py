"""The bots on the ladder, and their matches."""

from collections.abc import Sequence
from random import Random

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.load.arena import MeteredArena
from hotel_platform.accounts.services.users import get_or_create_user
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.matches.models import Match
from hotel_platform.matches.services import create_match
from tests.platform.fake_worker import FakeWorker

BOTS = 50
_TALKATIVE = '''\
from hotel_bot import run
from hotel_bot.house import Builder, Temper

class Talkative(Builder):
    """Prints a line and leaves a note at every decision."""

    def __init__(self):
        super().__init__(Temper(reserve={reserve}))

    def decide(self, state):
        action, worth = super().decide(state), self.game.random.random()
        print(f"step {{len(self.game.steps)}}: cash {{list(state.cash)}}, chose {{action}} at {{worth:.4f}}")
        self.note(f"{{action}} is worth {{worth:.2f}}")
        return action

if __name__ == "__main__":
    run(Talkative)
'''


def enter_bots(arena: MeteredArena) -> list[Version]:
    """The ladder is paused, so that only the benchmark makes matches."""
    Season.objects.update(is_paused=True)
    builder = FakeWorker(
        lambda method, path, body, headers: arena.http.request(method, path, content=body, headers=headers),
        arena.worker_token,
    )
    for number in range(BOTS):
        source = SimpleUploadedFile("bot.py", _TALKATIVE.format(reserve=1000 + 40 * number).encode())
        owner = get_or_create_user(f"author-{number}", organiser=False)
        builder.run(submit_version(f"bot-{number}", source, by=owner).version.job_id)
    update_entries(Season.objects.get())
    return list(Version.objects.filter(bot__house=""))


def make_matches(versions: Sequence[Version], count: int) -> list[Match]:
    season, rng = Season.objects.get(), Random(count)
    ladder = season.ladder
    return [
        create_match(
            rng.sample(versions, ladder.seats),
            ruleset=ladder.ruleset,
            deals=ladder.deals,
            contest=season.contest,
        )
        for _ in range(count)
    ]
