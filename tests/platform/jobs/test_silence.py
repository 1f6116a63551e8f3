"""That a silent host's locks are freed is shown by the drill's freeze_web and cut_off_scheduler."""

import psycopg.errors
import pytest
from django.db import InternalError

from hotel_contracts.jobs import Claim
from hotel_platform.core.scheduler import idle_timeout_as_outage
from hotel_platform.jobs import tallies
from hotel_platform.jobs.models import Job


def test_a_call_whose_transaction_was_ended_for_silence_can_be_made_again(arena, monkeypatch):
    def end(job):
        raise InternalError from psycopg.errors.IdleInTransactionSessionTimeout()

    job = arena.match().job_id
    with monkeypatch.context() as patch:
        patch.setattr(tallies, "count_claim", end)
        assert arena.worker.call(f"jobs/{job}/claim", Claim("w")).status_code == 503
    assert Job.objects.queued().filter(pk=job).exists()
    assert arena.worker.claim(job).attempt == 1


def test_another_internal_error_is_no_outage():
    with pytest.raises(InternalError), idle_timeout_as_outage():
        raise InternalError from psycopg.errors.InFailedSqlTransaction()
