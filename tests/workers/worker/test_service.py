import logging

import pytest
from redis import RedisError

from hotel_workers.worker import service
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


@pytest.mark.parametrize(("error", "has_traceback"), [(RedisError(), False), (KeyError(), True)])
def test_only_a_lost_connection_is_logged_without_its_traceback(error, has_traceback):
    record = logging.makeLogRecord({"exc_info": (type(error), error, None)})
    assert (service._drop_outage_traceback(record), bool(record.exc_info)) == (True, has_traceback)
