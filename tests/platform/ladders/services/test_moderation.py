from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.ladders.periodic import refit_ratings
from hotel_scoring.seatings import seating
from tests.platform.ladders.helpers import (
    call_api,
    fake_result,
    get_active_versions,
    get_list,
    get_message,
    get_standings,
    post_ruling,
    run_ladders,
)


def test_a_void_match_counts_for_nothing_until_the_ruling_is_lifted(arena):
    run_ladders(2)
    without = get_standings(arena)
    match = fake_result(arena.match(rated=True))
    refit_ratings()
    counted = get_standings(arena)
    assert counted != without

    ruling = post_ruling(arena, match=match.pk).json()
    assert get_standings(arena) == without
    assert post_ruling(arena, match=match.pk).status_code == 409
    assert [each["reason"] for each in get_list(arena, "ladders/main/rulings")] == ["<b>Unfair</b>"]
    for path in ("/ladders/main/rulings/", match.get_absolute_url()):
        assert "&lt;b&gt;Unfair" in arena.browser().get(path).text

    lift = f"ladders/main/rulings/{ruling['id']}/lift"
    assert call_api(arena, "ann", "post", lift).status_code == 403
    assert arena.browser("ann").post(f"/{lift}/").status_code == 403
    assert call_api(arena, "organiser", "post", lift).json()["lifted_at"]
    refit_ratings()
    assert get_standings(arena) == counted


def test_a_disqualified_version_leaves_with_its_matches_and_cannot_be_uploaded_back(arena):
    run_ladders(2)
    without, version = get_standings(arena), arena.ready()
    fake_result(arena.match(version, *arena.house("random"), rated=True))
    assert post_ruling(arena, version=version.pk).status_code == 201
    assert get_standings(arena) == without
    assert "eager v1 by ann is disqualified" in arena.browser().get("/ladders/main/rulings/").text
    assert arena.upload() == version
    assert get_active_versions(arena) == set()
    assert "it is disqualified. <b>Unfair</b>" in get_message(arena, version)
    assert call_api(arena, "ann", "put", f"ladders/main/places/{version.bot_id}").status_code == 409


def test_a_ruling_needs_a_reason_and_one_subject_of_this_ladder(arena):
    played, waiting = fake_result(arena.match(rated=True)), arena.match(rated=True)
    unrated = arena.match()
    arena.worker.run(unrated.job_id)
    for data in (
        {},
        {"match": played.pk, "reason": " "},
        {"match": played.pk, "reason": "x" * 501},
        {"match": played.pk, "version": 1},
        {"match": waiting.pk},
        {"match": unrated.pk},
        {"match": 10**30},
        {"version": arena.house("random")[0].pk},
    ):
        assert post_ruling(arena, **data).status_code == 400, data


def test_a_version_that_keeps_faulting_is_benched_there_and_its_author_told(arena):
    arena.worker.hello("python")
    version = arena.ready()

    def play(*, faulting):
        match = arena.match(version, *arena.house("random"), deals=1, rated=True)
        own = match.entrants.get(version=version).position

        def crash(sitting, deal):
            return [FaultReport(seating(2, sitting).index(own), 0, FaultKind.CRASH, "")] * faulting

        arena.worker.run(match.job_id, faults=crash)

    for faulting in (True, False, True, True):
        play(faulting=faulting)
    assert get_active_versions(arena) == {version}
    play(faulting=True)
    assert get_active_versions(arena) == set()
    assert "it is benched. It faulted in 6 of its last 6 games." in get_message(arena, version)
    assert "is benched on Main ladder" in arena.browser("ann").get("/bots/mine/").text
    assert [bench["version"] for bench in get_list(arena, "ladders/main/benches")] == [version.pk]

    assert call_api(arena, "organiser", "delete", f"ladders/main/benches/{version.pk}").status_code == 204
    play(faulting=True)
    assert (get_message(arena, version), get_active_versions(arena)) == ("", {version})


def test_the_forms_on_the_pages_void_a_match_and_disqualify_a_version(arena):
    version, organiser = arena.ready(), arena.browser("organiser")
    match = fake_result(arena.match(version, *arena.house("random"), rated=True))
    for page, field, pk in [
        (match.get_absolute_url(), "match", match.pk),
        (f"/ladders/main/head-to-head/{version.pk}/", "version", version.pk),
    ]:
        assert f'<input type="hidden" name="{field}" value="{pk}">' in organiser.get(page).text
        assert "/rulings/new/" not in arena.browser("ann").get(page).text
        organiser.post("/ladders/main/rulings/new/", {field: pk, "reason": "Unfair."})
        ruling = get_list(arena, "ladders/main/rulings")[0]
        assert (ruling[field], ruling["lifted_at"]) == (pk, None)
        organiser.post(f"/ladders/main/rulings/{ruling['id']}/lift/")
        assert get_list(arena, "ladders/main/rulings")[0]["lifted_at"]
