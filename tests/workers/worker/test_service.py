from hotel_workers.worker.service import list_queues


def test_by_name_builds_come_first_then_a_due_review_then_matches_then_other_reviews():
    assert sorted(list_queues(["python", "cpp"])) == [
        *("build.cpp", "build.python"),
        "due.review",
        *("match", "match.cpp", "match.cpp.python", "match.python"),
        "review",
    ]


def test_a_worker_takes_no_table_of_more_runtimes_than_there_are_seats():
    queues = list_queues("abcde")
    assert ("match.a.b.c.e" in queues, "match.a.b.c.d.e" in queues) == (True, False)
