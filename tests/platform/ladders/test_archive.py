import io
import zipfile

import pytest
from django.utils import timezone

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind, load_ruleset
from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.core.errors import ConflictError
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import retry
from hotel_platform.ladders import archive
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.ladders.periodic import make_matches, rate_late_entries, refit_ratings
from hotel_platform.ladders.services.extensions import grant_extension
from hotel_platform.ladders.services.moderation import create_ruling, lift_ruling
from hotel_platform.ladders.services.seasons import apply_season_step
from hotel_platform.matches.models import Game
from hotel_platform.matches.periodic import measure_waiting_matches
from hotel_platform.matches.services import create_match, store_ruleset
from hotel_scoring.archives.members import ZipReader
from hotel_scoring.seasons import verify_season
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import create_team
from tests.scoring.seasons.forging import DELETE, alter, load, pack

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _short_matches(arena):
    Ladder.objects.update(seats=2, deals=1)


def first_season():
    return Season.objects.get(number=1)


def step(arena, name, podium_share=0):
    apply_season_step(arena.season.ladder, name, 3, podium_share, by=arena.user("organiser"))


def rule(arena, **target):
    return create_ruling(arena.season.ladder, reason="Unfair.", by=arena.user("organiser"), **target)


def extend(arena, **holder):
    return grant_extension(first_season(), timezone.now(), by=arena.user("organiser"), **holder)


def finish(arena):
    for _ in range(30):
        arena.play_ladder()
        if arena.season.is_closed:
            return
    raise AssertionError("The season does not close.")


def close(arena):
    step(arena, "close")
    finish(arena)


def run_matches(arena):
    for job in Job.objects.queued().filter(kind="match"):
        arena.worker.run(job.pk)


def rate_late(arena):
    rate_late_entries()
    run_matches(arena)
    rate_late_entries()


def download(number=1):
    return archive.archive_response(Season.objects.get(number=number)).getvalue()


def verify(data):
    result = verify_season(ZipReader(io.BytesIO(data)))
    assert result.problems == ()
    return result


def test_an_eventful_season_verifies_and_names_nobody(arena):
    """tests/scoring/seasons/format-1.zip is an archive of this season, without a podium run."""
    old, copier, leaver = (arena.ready(f"person-{name}", name) for name in ("old", "copier", "leaver"))
    create_team(arena, "Owls", "person-one", arena.user("person-two").username)
    shared = submit_version("shared", make_bot_file(), team="Owls", by=arena.user("person-one")).version
    arena.worker.run(shared.job_id)
    cheat = arena.ready("person-cheat", "cheat")
    step(arena, "freeze")
    arena.ready("person-ill", "ill")
    extend(arena, user="person-ill")
    step(arena, "close", podium_share=0.25)
    make_matches()
    crash = [FaultReport(0, 0, FaultKind.CRASH, "")]
    for job in Job.objects.queued().filter(kind="match"):
        arena.worker.run(job.pk, faults=lambda sitting, deal: crash * sitting)
    while not cheat.entrants.exclude(rank=None):
        arena.play_ladder()
    void = arena.season.final_contest.matches.done().exclude(entrants__version=cheat).first()
    rule(arena, match=void.pk)
    rule(arena, version=cheat.pk)
    finish(arena)

    rule(arena, version=copier.pk)
    lifted = rule(arena, version=shared.pk)
    lift_ruling(lifted, by=arena.user("organiser"))
    new = arena.ready("person-old", "old", mark="2")
    extend(arena, user="person-old")
    rate_late(arena)
    delete_account(arena.user("person-leaver"))

    data = download()
    result = verify(data)
    season, ranked = result.season, [row.version for row in result.leaderboard]
    assert ranked == [row.version_id for row in arena.season.standings.leaderboard()]
    assert {old.pk, copier.pk, cheat.pk, leaver.pk, shared.pk, new.pk} & {*ranked} == {
        leaver.pk,
        shared.pk,
        new.pk,
    }
    assert (season.revisions, season.void_matches, season.benched) == (5, {void.pk}, ())
    assert result.games == Game.objects.count()
    assert season.versions_by_id[new.pk].digest == new.package_id
    assert [entry.people for entry in season.entries] == [(1,), (2,), (3,), (4, 5), (6,), (7,), (1,)]
    with zipfile.ZipFile(io.BytesIO(data)) as members:
        text = b"".join(map(members.read, members.namelist()))
    assert [name for name in (b"person-", b"Owls", b"organiser") if name in text] == []
    assert download() == data


@pytest.mark.parametrize("steps", [[], ["freeze"], ["close"]])
def test_only_a_closed_season_has_an_archive(arena, steps):
    for name in steps:
        step(arena, name)
    with pytest.raises(ConflictError, match="once the season has closed"):
        download()


def test_a_pruned_replay_is_reported_before_the_download_starts(arena):
    close(arena)
    Game.objects.filter(pk=Game.objects.last().pk).update(decisions=b"")
    with pytest.raises(archive.ArchivePrunedError, match="removed to save space") as refusal:
        archive.archive_response(arena.season)
    assert refusal.value.status == 410


def test_replays_are_loaded_only_as_the_download_proceeds(arena, monkeypatch):
    close(arena)
    loaded, load = [], archive.load_replay
    monkeypatch.setattr(archive, "load_replay", lambda game: loaded.append(game) or load(game))
    response = archive.archive_response(arena.season)
    assert response["Content-Disposition"] == 'attachment; filename="main-season-1.zip"'
    counts = [len(loaded) for _ in response]
    assert sorted(set(counts)) == list(range(Game.objects.count() + 1))


def test_later_seasons_and_settings_change_nothing_and_inherit_a_disqualification(arena):
    copier = arena.ready()
    close(arena)
    step(arena, "open")
    rule(arena, version=copier.pk, season=1)
    before = download()
    Ladder.objects.update(seats=4, deals=2)
    close(arena)
    assert download() == before
    second = verify(download(2)).season
    assert (second.seats, second.disqualified_at_close) == (4, {copier.pk})


def test_a_revision_during_the_download_is_left_out(arena):
    version = arena.ready()
    close(arena)
    ruling = rule(arena, version=version.pk)
    before, reader = download(), archive._RecordReader(arena.season)
    response = archive.archive_response(arena.season)
    lift_ruling(ruling, by=arena.user("organiser"))
    rule(arena, version=version.pk)
    assert response.getvalue() == before
    assert reader.read() == verify(before).season


def test_a_late_entry_appears_once_it_is_rated_and_may_return_to_an_earlier_version(arena):
    first = arena.ready()
    close(arena)
    arena.ready(mark="2")
    extend(arena, user="ann")
    rate_late_entries()
    run_matches(arena)
    assert len(verify(download()).season.entries) == 1
    rate_late_entries()
    arena.upload()
    extend(arena, user="ann")
    rate_late(arena)
    result = verify(download())
    assert [entry.last_revision for entry in result.season.entries] == [1, 2, None]
    assert first.pk in [row.version for row in result.leaderboard]


def test_a_version_that_is_benched_in_the_final_run_is_declared(arena):
    version = arena.ready()
    step(arena, "close")
    while not version.entrants.exclude(rank=None):
        arena.play_ladder()
    Version.objects.filter(pk=version.pk).update(benched_at=timezone.now())
    finish(arena)
    Version.objects.update(benched_at=None)
    assert verify(download()).season.benched == (version.pk,)


def test_a_match_that_is_retried_after_the_close_is_left_out(arena):
    step(arena, "close")
    make_matches()
    abandoned = Job.objects.queued().filter(kind="match").first()
    arena.worker.fail(abandoned.pk, 5)
    finish(arena)
    before = download()
    assert retry(abandoned)
    arena.worker.run(abandoned.pk)
    assert download() == before
    verify(before)


def test_a_new_revision_of_the_reference_bot_does_not_move_the_scale(arena):
    close(arena)
    (reference,) = arena.house("random")
    reference.bot.current = reference.bot.versions.create(number=reference.number + 1, is_ready=True)
    reference.bot.save()
    assert verify(download()).season.reference == reference.pk


def test_a_season_of_the_first_release_verifies_with_what_that_release_allowed(arena):
    """An author could withdraw during its final run, and an organiser could change the deals."""
    stayer, quitter = arena.ready(), arena.ready("bob")
    step(arena, "close")
    first = create_match(
        [stayer, quitter], ruleset=arena.short_rules, deals=2, contest=arena.season.final_contest
    )
    run_matches(arena)
    arena.season.sealed_entries.filter(version=quitter).delete()
    finish(arena)
    assert not verify_season(ZipReader(io.BytesIO(download()))).holds
    Season.objects.update(is_reconstructed=True, deadline=first.created_at)
    season = verify(download()).season
    assert (season.is_reconstructed, season.benched) == (True, (quitter.pk,))


def test_a_mistaken_disqualification_from_before_the_close_is_undone_by_an_extension(arena):
    version = arena.ready()
    ruling = rule(arena, version=version.pk)
    close(arena)
    lifted = arena.browser("organiser").post(f"/ladders/main/rulings/{ruling.pk}/lift/", follow=True)
    assert "give its author an extension" in lifted.text
    extend(arena, user="ann")
    rate_late(arena)
    assert first_season().standings.leaderboard().filter(version=version).exists()
    assert verify(download()).matches_without_luck == 0  # These rules have no evaluator.


@pytest.mark.sqlite_only
def test_luck_and_the_podium_run_are_in_the_archive_and_cannot_be_altered(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 10
    Ladder.objects.update(ruleset=store_ruleset(load_ruleset()))
    arena.ready()  # The fake worker plays all house bots alike, so between them the luck cancels out.
    step(arena, "close", podium_share=0.25)
    while not arena.season.is_closed:
        make_matches()
        run_matches(arena)
        measure_waiting_matches()
        refit_ratings()
    data = download()
    result = verify(data)
    run = result.season.podium_run
    assert (run.budget, len(run.rounds), result.matches_without_luck) == (2, 2, 0)
    assert any(row.skill_score not in (None, row.win_rate) for row in result.leaderboard)

    folder = f"matches/{run.rounds[0][0]}"
    match, game = f"{folder}/match.json", f"{folder}/deal-1-sitting-1.json"
    for changes, complaint in [
        ([([match, "luck", 0, 0], lambda old: old + 0.01)], "is given a luck of"),
        ([([match, "luck"], [])], "it must have luck for each version and deal"),
        ([([match, "luck"], []), ([match, "luck_model"], None)], "must come from its luck_model"),
        ([([game, "luck"], DELETE)], "must come from its luck_model"),
        ([([game, "luck", "seats"], lambda old: [old[0] + 0.1, old[1] - 0.1])], game),
        ([(["standings/revision-1.json", "rows", 0, "skill_score"], None)], "has skill_score none"),
        ([(["season.json", "podium_run", "certainty"], lambda old: old + 0.1)], "certainty is given as"),
        ([(["season.json", "podium_run", "budget"], 1)], "has 2 matches, and a budget of 1"),
        ([(["season.json", "podium_run", "share"], 0)], "more than its share"),
        ([(["season.json", "podium_run", "rounds"], [[999_999]])], "not in the final run"),
    ]:
        members = load(io.BytesIO(data))
        for path, value in changes:
            alter(members, path, value)
        problems = verify_season(ZipReader(pack(members))).problems
        assert any(complaint in problem for problem in problems), (complaint, problems)

    first, last = result.season.final_run[0], result.season.final_run[-1]
    void = {
        "match": last,
        "version": None,
        "reason": "-",
        "made_at": "2020-01-01T00:00:00Z",
        "lifted_at": None,
    }
    for stripped, share, rulings, is_refused in [
        (first, 0.25, [], True),
        (last, 0, [], True),
        (first, 0, [], False),  # It may have been made before an upgrade.
        (last, 0.25, [void], False),
    ]:
        members = load(io.BytesIO(data))
        members["season.json"]["podium_run"]["share"], members["season.json"]["rulings"] = share, rulings
        members[f"matches/{stripped}/match.json"] |= {"luck": [], "luck_model": None}
        for sitting in (1, 2):
            del members[f"matches/{stripped}/deal-1-sitting-{sitting}.json"]["luck"]
        found = verify_season(ZipReader(pack(members)))
        complaint = f"matches/{stripped}/match.json: it has no luck, but its ruleset had an evaluator."
        assert (complaint in found.problems, found.matches_without_luck) == (is_refused, not rulings)
