from hotel_platform.ladders.models import Standing
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.ladders.services.places import activate_bot
from tests.platform.classes.helpers import close, disqualify, enter_team, join_team, pick, withdraw
from tests.platform.ladders.helpers import run_ladders


def assert_class_rank_follows_rank(rows):
    ranks = sorted(int(row["rank"]) for row in rows.values() if row["rank"])
    for row in rows.values():
        assert row["class_rank"] == (row["rank"] and str(ranks.index(int(row["rank"])) + 1))


def test_a_student_who_withdraws_has_no_class_rank_however_high_their_rating(course, arena):
    for name in ("ann", "bob", "cyd"):
        course.join(name)
    strong, *_ = (arena.ready(name) for name in ("ann", "bob", "cyd"))
    run_ladders(3, lambda version: 30 if version == strong else 1)
    assert course.results()["ann"]["class_rank"] == "1"
    withdraw(arena, strong)
    for advance in (run_ladders, lambda: close(arena)):
        advance()
        rows = course.results()
        assert pick(rows["ann"], "status", "class_rank", "rank") == ["withdrawn", "", ""]
        assert {rows[name]["class_rank"] for name in ("bob", "cyd")} == {"1", "2"}
        assert_class_rank_follows_rank(rows)


def test_class_rank_follows_rank_where_ratings_are_in_another_order_and_teammates_share_it(course, arena):
    for name in ("ann", "bob", "cyd"):
        course.join(name)
    shared, own = enter_team(arena, "Owls", "ann", "bob"), arena.ready("cyd")
    run_ladders(3)
    Standing.objects.filter(version=shared).update(rank=2, rating=100)
    Standing.objects.filter(version=own).update(rank=5, rating=900)
    assert [pick(row, "class_rank", "teammates") for row in course.results().values()] == [
        ["1", "bob"],
        ["1", "ann"],
        ["3", ""],
    ]


def test_a_student_whose_bot_does_not_play_is_not_working_and_why_says_so(course, arena):
    for name in ("quitter", "copier", "displaced", "good"):
        course.join(name)
    withdraw(arena, arena.ready("quitter"))
    disqualify(arena, arena.ready("copier"))
    arena.ready("good")
    enter_team(arena, "Owls", "displaced", "outsider")
    activate_bot(arena.season.ladder, arena.ready("outsider").bot, by=arena.user("outsider"))
    for advance in (run_ladders, lambda: close(arena)):
        advance()
        assert {name: pick(row, "status", "why") for name, row in course.results().items()} == {
            "quitter": ["withdrawn", f"eager was withdrawn from {arena.season.ladder}."],
            "copier": ["disqualified", "eager v1 is disqualified: Copied."],
            "displaced": ["displaced", "Another bot of one of its authors took the place of shared."],
            "good": ["working", ""],
        }


def test_a_student_who_never_joined_the_chosen_ladder_is_not_entered(course, arena):
    course.join("ann")
    version = arena.ready("ann")
    ladder = create_ladder("cup", {"name": "Cup"}, by=arena.user("organiser"))
    row = course.results(ladder="cup")["ann"]
    assert pick(row, "status", "why", "basis") == ["not_entered", "eager has not joined Cup.", "live"]
    activate_bot(ladder, version.bot, by=arena.user("ann"))
    assert course.results(ladder="cup")["ann"]["status"] == "working"


def test_the_row_describes_the_version_that_is_entered(course, arena):
    course.join("ann"), course.join("bob")
    kept = arena.ready("ann")
    activate_bot(arena.season.ladder, kept.bot, kept.pk, by=arena.user("ann"))
    arena.ready("ann", mark="newer")
    arena.ready("bob")
    join_team(arena, enter_team(arena, "Owls", "cyd").bot.team, "bob")
    run_ladders()
    rows = course.results()
    assert pick(rows["ann"], "status", "version") == ["working", "1"]
    assert pick(rows["bob"], "status", "bot") == ["working", "shared"]


def test_the_row_says_when_no_worker_can_play_a_working_bot(course, arena):
    course.join("ann")
    arena.ready("ann")
    arena.worker.hello("cpp")
    assert pick(course.results()["ann"], "status", "why") == [
        "working",
        "No running worker has the python runtime.",
    ]
