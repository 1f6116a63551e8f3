"""An arena with one of everything, and a secret planted wherever there can be one."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib import import_module
from types import SimpleNamespace

import msgspec
from django.utils import timezone
from knox.models import AuthToken

from hotel_platform.accounts.services.invitations import create_invitations
from hotel_platform.accounts.services.passwords import build_password_link
from hotel_platform.accounts.services.users import create_api_token, get_or_create_user
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.bots.services.versions import bench
from hotel_platform.challenges.services import start_comparison
from hotel_platform.classes.models import ClassTeam
from hotel_platform.classes.services.assignment import assign_teams
from hotel_platform.classes.services.ladders import invite_class
from hotel_platform.classes.services.membership import add_assistant, add_organiser, create_class, join_class
from hotel_platform.guide import kit
from hotel_platform.jobs.models import Job, WorkerToken
from hotel_platform.ladders.models import MAIN_SLUG, Bench, Ladder
from hotel_platform.ladders.periodic import refit_ratings
from hotel_platform.ladders.services.extensions import grant_extension
from hotel_platform.ladders.services.ladders import create_ladder, edit_ladder
from hotel_platform.ladders.services.moderation import create_ruling
from hotel_platform.ladders.services.places import activate_bot
from hotel_platform.ladders.services.seasons import set_schedule
from hotel_platform.matches.services import create_match
from hotel_platform.practice.services import start_game
from hotel_platform.teams import services as teams
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import run_rounds
from hotel_platform.tournaments.services.configuration import create_tournament, resolve_ruleset
from hotel_platform.tournaments.services.lifecycle import apply_action
from hotel_platform.tournaments.services.registration import enter_bots, invite
from tests.platform.accounts.helpers import PASSWORD
from tests.platform.arena import Arena, make_bot_file, make_worker
from tests.platform.classes.driver import ClassDriver
from tests.platform.fake_worker import make_build_report
from tests.platform.tournaments.driver import FAST_SETTINGS
from tests.platform.trust.rows import CLASS_STAFF, STAFF, TEAM, USERS

# These apps keep their rows, and what those need in the world, in `tests/platform/APP/trust.py`.
PARTS = {
    app: import_module(f"tests.platform.{app}.trust")
    for app in ("signin", "events", "bosses", "marks", "similarity", "news", "privacy")
}


@dataclass(frozen=True)
class Canary:
    what: str
    text: str
    readers: frozenset[str] | set[str]


class World:
    """`ids` fill in the paths and bodies of the table of routes."""

    def __init__(self):
        self.arena, self.ids, self.canaries = Arena(), SimpleNamespace(), []
        self.arena.worker.hello("python", slots=20)
        self._people()
        self._bots()
        self._ladder()
        self._tournaments()
        self._private_ladder()
        self._class()
        self._rivals_events()
        for part in PARTS.values():
            part.extend_world(self)
        self._jobs()
        self._practice()
        self.ids.kit = kit.get_wheel_name()
        self.ids.kit_file = min(kit.list_kit_files())

    def plant(self, what, text, readers=frozenset()):
        self.canaries.append(Canary(what, text, readers))
        return text

    def _people(self):
        self.users = {name: self.arena.user(name) for name in sorted(USERS)}
        for name, user in self.users.items():
            user.is_organiser, user.is_superuser = name in STAFF | {"rival"}, name == "operator"
            user.email = self.plant("an email address", f"{name}@canary.test", {name})
            user.set_password(PASSWORD)
            user.save()
        self.sessions = {name: self.arena.browser(name).cookies["hotel_session"].value for name in USERS}
        self.tokens = {name: create_api_token(user) for name, user in self.users.items()}
        for token in [*self.tokens.values(), self.arena.worker.token]:
            self.plant("a token", token)
        edit_ladder(
            Ladder.objects.get(slug=MAIN_SLUG), {"run_by_all_organisers": False}, by=self.users["operator"]
        )
        link = build_password_link(self.arena.user("forgetful"))
        link.link.save()
        [invitation] = create_invitations(1, organiser=False, by=self.users["organiser"])
        self.ids.key, self.ids.invitation = link.url.split("/")[-2], invitation.split("/")[-2]
        self.ids.token = AuthToken.objects.get(user=self.users["owner"]).token_key
        self.ids.rival = self.users["rival"].pk

    def built(self, by, name, readers, team=""):
        source = self.plant("source", f"source-of-{name}", readers)
        version = submit_version(name, make_bot_file(source), team=team, by=self.users[by]).version
        self.arena.worker.run(version.job_id, tail=self.plant("a trial's log", f"trial-of-{name}", readers))
        return Version.objects.get(pk=version.pk)

    def _bots(self):
        owner, ids = self.users["owner"], self.ids
        self.team = teams.create_team("Crew", by=owner)
        teams.accept(teams.invite(self.team, "teammate", by=owner), by=self.users["teammate"])
        ids.team, ids.offer = self.team.pk, teams.invite(self.team, "author", by=owner).pk
        self.shared = self.built("owner", "shared", TEAM | STAFF, "Crew")
        self.solo = self.built("owner", "solo", {"owner"})
        self.homework = self.built("author", "homework", STAFF | CLASS_STAFF | {"author"})
        self.plant("a note", f"note {self.shared.package_id}", TEAM | STAFF)
        self.plant("a bot's output", f"said {self.shared.package_id}", TEAM | STAFF)
        self.plant("an opponent's note", f"note {self.solo.package_id}", {"owner"})
        ids.bot, ids.version, ids.solo_bot, ids.solo = (
            *(self.shared.bot_id, self.shared.pk),
            *(self.solo.bot_id, self.solo.pk),
        )
        ids.homework_bot, ids.homework = self.homework.bot_id, self.homework.pk
        bench(self.homework.pk, "It stalls its matches.")
        unrated = self.played(self.shared, self.solo)
        ids.match, ids.game = unrated.pk, unrated.games.first().pk
        comparison = start_comparison(self.solo.pk, self.shared.pk, by=owner)
        ids.comparison, ids.compared = comparison.pk, comparison.contest.matches.first().pk
        self.house = self.arena.house("random", "builder", "search")
        ids.house = self.house[0].pk

    def played(self, *versions, contest=None):
        match = create_match(versions, ruleset=self.arena.short_rules, deals=1, contest=contest)
        self.arena.worker.run(match.job_id)
        return match

    def _ladder(self):
        organiser, ids = self.users["organiser"], self.ids
        guest = self.arena.user(self.plant("a ladder's guest list", "invited-canary", STAFF))
        club = create_ladder("club", {"seats": 2, "invited": [guest.username]}, by=organiser)
        activate_bot(club, self.shared.bot, by=self.users["teammate"])
        contest = club.latest_season().contest
        void, rated = (self.played(self.shared, self.house[0], contest=contest) for _ in range(2))
        ids.rated, ids.ruling = (
            rated.pk,
            create_ruling(club, reason="No.", match=void.pk, by=organiser).pk,
        )
        refit_ratings()
        ids.benched = Bench.objects.create(ladder=club, version=self.house[1], reason="Faults.").version_id
        season = set_schedule(
            club.latest_season(), {"deadline": datetime(2090, 1, 1, tzinfo=UTC)}, by=organiser
        )
        ids.extension = grant_extension(
            season, datetime(2091, 1, 1, tzinfo=UTC), user=guest.username, by=organiser
        ).pk
        create_ladder("spare", {}, paused=True, by=organiser)

    def _tournament(self, slug, *steps, house=1, by="organiser", **settings):
        organiser, given = self.users[by], dict(FAST_SETTINGS)
        given["ruleset"] = resolve_ruleset(None, given.pop("ruleset_toml").encode())
        given |= {"slug": slug, "name": slug, "format": "knock_out", "seeding": "hand", "tie_cap": 0}
        made = create_tournament(given | settings, by=organiser)
        invite(made, ["owner"], by=organiser)
        if steps:
            apply_action(made, "open", by=organiser)
            enter_bots(made, [self.shared.bot], by=self.users["owner" if by == "organiser" else by])
            enter_bots(made, [version.bot for version in self.house[:house]], by=organiser)
        for step in steps[1:]:
            apply_action(made, step, by=organiser)
        run_rounds()
        return made

    def _finish(self, tournament):
        match = tournament.contest.matches.get()
        self.arena.worker.run(match.job_id)
        run_rounds()
        return match

    def _tournaments(self):
        ids, started = self.ids, ("open", "start")
        self._tournament("draft", name=self.plant("a draft's name", "draft-canary", STAFF))
        self._tournament("reopened", "open", "close", "open")
        coming = self._tournament("coming", "open", closes_at=timezone.now() + timedelta(days=1))
        ids.entry, ids.invited = coming.entries.get(bot=ids.bot).pk, coming.invitations.get().pk
        coming.entries.filter(pk=ids.entry).update(extended_until=timezone.now() + timedelta(days=2))
        self._tournament("paused", *started, "pause")

        name = self.plant("a private event's name", "private-canary", TEAM | STAFF)
        match = self._finish(
            self._tournament("private", *started, name=name, is_private=True, format="round_robin")
        )
        ids.private_match, ids.private_game = match.pk, match.games.first().pk
        self.plant("a private match's seed", match.secret_seeds[0], TEAM | STAFF)
        self.plant("a private match", f"/matches/{match.pk}/", TEAM | STAFF)

        match = self._finish(self._tournament("held", *started, held_from=1))
        ids.held_match, ids.held_game = match.pk, match.games.first().pk
        self.plant("a held-back match's seed", match.secret_seeds[0], STAFF)
        self.plant("a held-back match", f"/matches/{match.pk}/", STAFF)
        self.plant("a held-back game", f"/games/{ids.held_game}/", STAFF)

        cup = self._tournament("cup", *started)
        stuck = cup.contest.matches.get()
        self.arena.worker.fail(stuck.job_id, times=5)
        error = self.plant("a worker's error", "machine-canary", STAFF)
        Job.objects.filter(pk=stuck.job_id).update(last_error=error)
        self.plant("the seed of a match that may be tried again", stuck.secret_seeds[0])
        ids.stuck, ids.stuck_job, ids.seat = stuck.pk, stuck.job_id, cup.entries.get(bot=ids.bot).pk

    def _private_ladder(self):
        """The team sees it because its bot is entered. A public tournament was seeded from it long ago."""
        organiser, ids, readers = self.users["organiser"], self.ids, TEAM | STAFF
        settings = {"seats": 2, "is_private": True, "invited": ["teammate"]}
        settings["name"] = self.plant("a private ladder's name", "hidden-canary", readers)
        settings["description"] = self.plant("a private ladder's description", "about-canary", readers)
        ladder = create_ladder("hidden", settings, by=organiser)
        self.plant("a private ladder's address", ladder.get_absolute_url(), readers)
        activate_bot(ladder, self.shared.bot, by=self.users["teammate"])
        contest = ladder.latest_season().contest
        void, match = (self.played(self.shared, self.house[0], contest=contest) for _ in range(2))
        reason = self.plant("a private ladder's ruling", "ruling-canary", readers)
        ids.hidden_ruling = create_ruling(ladder, reason=reason, match=void.pk, by=organiser).pk
        refit_ratings()
        ids.hidden_match, ids.hidden_game = match.pk, match.games.first().pk
        self.plant("a private ladder's seed", match.secret_seeds[0], readers)
        self.plant("a private ladder's match", f"/matches/{match.pk}/", readers)
        self.plant("a private ladder's game", f"/games/{ids.hidden_game}/", readers)
        Tournament.objects.filter(slug="paused").update(seeding="ladder", ladder=ladder)

    def _class(self):
        course, ids = ClassDriver(self.arena, "organiser"), self.ids
        name = self.plant("a student's real name", "Real Canary", CLASS_STAFF)
        member = join_class(course.room, self.users["author"], name=name, allows_reset=True)
        member.student_id = member.user.username  # So that there is a username to replace.
        member.save()
        colleague = get_or_create_user("colleague", organiser=True)
        add_organiser(course.room, colleague)
        add_assistant(course.room, self.users["assistant"], by=self.users["organiser"])
        ids.assistant = self.users["assistant"].pk
        ids.room, ids.member, ids.colleague, ids.code = course.pk, member.pk, colleague.pk, course.room.code
        course.enrol("name\nAlan Turing")
        ids.plan = course.preview("name\nAda Lovelace").context["signed"]
        other = create_class("Another", by=self.users["organiser"])
        ids.other_room = other.pk
        invite_class(Ladder.objects.get(slug="hidden"), other.pk, by=self.users["organiser"])
        waiting = join_class(other, self.arena.user("newcomer"), name="New", allows_reset=False)
        ClassTeam.objects.create(classroom=other, team=self.team, label="Crew")
        assign_teams(other, {waiting.pk: "Crew"}, by=self.users["organiser"])
        ids.awaited = waiting.pk
        self.plant("a join code", other.code, {"organiser"})

    def _rivals_events(self):
        rival, ids = self.users["rival"], self.ids
        create_ladder("open-to-all", {}, by=rival)
        create_ladder("by-invitation", {"by_invitation": True, "invited": sorted(TEAM)}, by=rival)
        made = self._tournament("rivals", "open", by="rival")
        enter_bots(made, [self.solo.bot], by=rival)
        apply_action(made, "close", by=rival)
        course = ClassDriver(self.arena, "rival")
        course.enrol("username\nowner\nteammate")
        ids.rivals_room, ids.rivals_member = course.pk, course.member("owner").pk
        teams.invite(teams.create_team("Rivals", by=rival), "owner", by=rival)

    def _jobs(self):
        arena, ids = self.arena, self.ids
        queued, running = (arena.match(self.solo, self.house[0], deals=1) for _ in range(2))
        self.plant("a queued match's seed", queued.secret_seeds[0], {"worker"})
        self.plant("a running match's seed", running.secret_seeds[0])
        make_worker("another").claim(running.job_id)
        ids.queued, ids.queued_job, ids.running, ids.others_job = (
            queued.pk,
            queued.job_id,
            running.pk,
            running.job_id,
        )
        ids.worker_token, ids.solo_digest = WorkerToken.objects.get(name="another").pk, self.solo.package_id
        source = self.plant("the source in a worker's job", "source-of-new", {"owner", "worker"})
        new = submit_version("new", make_bot_file(source), by=self.users["owner"]).version
        ids.new, ids.job, ids.digest = new.pk, new.job_id, new.package_id
        self.report = msgspec.json.encode(make_build_report(arena.worker.claim(new.job_id)))
        with new.package.file.open("rb") as file:
            self.program = file.read()

    def _practice(self):
        """The cookie of each browser is its role's name."""
        game = start_game("owner", "classic", ["random"], short=True)
        self.plant("the seed of a practice game", game.secret_seed)
        self.ids.practice = game.pk
