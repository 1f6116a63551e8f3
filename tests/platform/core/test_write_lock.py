import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from hotel_platform.accounts.models import User
from hotel_platform.core.write_lock import write_with_priority


def test_a_write_with_priority_keeps_trying_until_the_usual_time_out(transactional_db, monkeypatch):
    User.objects.create(username="ann")
    if connection.vendor != "sqlite":
        with write_with_priority():
            assert not connection.execute_wrappers
        return
    tries = []

    def release_at_third_try(execute, sql, *arguments):
        tries.append(sql.split()[0])
        if tries.count("BEGIN") == 3:
            other.rollback()
        return execute(sql, *arguments)

    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other, write_with_priority():
        other.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as patch:
            patch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.02)
            with pytest.raises(OperationalError, match="locked"):
                User.objects.update(username="eve")
        with connection.execute_wrapper(release_at_third_try):
            assert User.objects.update(username="bob") == 1
        assert other.execute("SELECT username FROM accounts_user").fetchall() == [("bob",)]
    assert tries == ["BEGIN"] * 3 + ["UPDATE"]
    assert connection.connection.execute("PRAGMA busy_timeout").fetchone() == (30_000,)
