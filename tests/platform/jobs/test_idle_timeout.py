"""The drill's scenarios with frozen hosts show that the idle time-out really frees their locks."""

import psycopg.errors
import pytest
from django.db import InternalError

from hotel_contracts.jobs import Claim
from hotel_platform.core.scheduler import idle_timeout_as_outage
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services import metrics


def test_a_call_whose_transaction_was_ended_by_the_idle_timeout_can_be_repeated(arena, monkeypatch):
    def end(job):
        raise InternalError from psycopg.errors.IdleInTransactionSessionTimeout()

    job = arena.match().job_id
    with monkeypatch.context() as patch:
        patch.setattr(metrics, "count_claim", end)
        assert arena.worker.call(f"jobs/{job}/claim", Claim("w")).status_code == 503
    assert Job.objects.queued().filter(pk=job).exists()
    assert arena.worker.claim(job).attempt == 1


def test_another_internal_error_is_not_an_outage():
    with pytest.raises(InternalError), idle_timeout_as_outage():
        raise InternalError from psycopg.errors.InFailedSqlTransaction()
