import logging

import pytest
from redis import RedisError

from hotel_workers.worker import service


@pytest.mark.parametrize(("error", "has_traceback"), [(RedisError(), False), (KeyError(), True)])
def test_only_a_lost_connection_is_logged_without_its_traceback(error, has_traceback):
    record = logging.makeLogRecord({"exc_info": (type(error), error, None)})
    assert (service._drop_outage_traceback(record), bool(record.exc_info)) == (True, has_traceback)
