"""An arena for tests, which calls the same services as the pages and the API."""

from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hotel_engine import load_ruleset
from hotel_platform.accounts.services.users import create_api_token, get_or_create_user
from hotel_platform.arena.services.setup import bootstrap
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.workers import issue_worker_token
from hotel_platform.ladders.models import MAIN_SLUG, Ladder
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.matches.luck import store_luck
from hotel_platform.matches.models import Match
from hotel_platform.matches.services import create_match, store_ruleset
from tests.example_bot import EAGER
from tests.platform.fake_worker import FakeWorker

BOT_SOURCE = EAGER


def make_bot_file(mark="", name="bot.py"):
    return SimpleUploadedFile(name, f"{BOT_SOURCE}# {mark}\n".encode())


def make_worker(name="test"):
    def send(method, path, body, headers):
        return Client().generic(method, path, body, "application/json", headers=headers)

    return FakeWorker(send, issue_worker_token(name))


class Arena:
    """Its ladder plays two short deals a match, to keep tests quick. The short rules have no evaluator.

    Every organiser runs that ladder, as on an arena that release 0.1.0 set up.
    """

    def __init__(self):
        bootstrap()
        self.short_rules = store_ruleset(replace(load_ruleset(), name="short", max_turns=40))
        Ladder.objects.update(deals=2, ruleset=self.short_rules)
        Ladder.objects.update(run_by_all_organisers=True, takes_server_organisers=False)
        self.worker = make_worker()

    @property
    def season(self):
        return Ladder.objects.get(slug=MAIN_SLUG).latest_season()

    def user(self, name):
        return get_or_create_user(name, organiser=name == "organiser")

    def browser(self, name=None):
        """A client with a session, logged in as this user."""
        client = Client()
        if name:
            client.force_login(self.user(name), backend="django.contrib.auth.backends.ModelBackend")
        return client

    def api(self, name=None):
        """A client with an API token of this user."""
        return Client(headers={"Authorization": f"Token {create_api_token(self.user(name))}"} if name else {})

    def upload(self, owner="ann", name="eager", mark=""):
        return submit_version(name, make_bot_file(f"{owner} {name} {mark}"), by=self.user(owner)).version

    def ready(self, owner="ann", name="eager", mark=""):
        """Upload and build a version. A different `mark` makes different content."""
        version = self.upload(owner, name, mark)
        self.worker.run(version.job_id)
        return Version.objects.get(pk=version.pk)

    def house(self, *names):
        return [Version.objects.get(current_of__house=name) for name in names]

    def match(self, *versions, deals=2, rated=False, ruleset=None):
        """Name a built-in `ruleset` for a match with an evaluator."""
        contest = self.season.contest if rated else None
        versions = versions or self.house("random", "builder")
        rules = store_ruleset(load_ruleset(ruleset)) if ruleset else self.short_rules
        return create_match(versions, ruleset=rules, deals=deals, contest=contest)

    def score_matches(self):
        """Let the matches that await their luck count by plain points, without the cost of measuring it."""
        for match in Match.objects.awaiting_luck():
            store_luck(match, {})

    def play_ladder(self, rounds=1):
        for _ in range(rounds):
            make_matches()
            for job in Job.objects.queued().filter(kind="match"):
                self.worker.run(job.pk)
            self.score_matches()
            refit_ratings()
