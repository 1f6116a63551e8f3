import socket
from base64 import b64decode

import msgspec
import pytest
from django.db import transaction

from hotel_platform.jobs import broker
from hotel_platform.jobs.broker import BrokerError, resend_lost_messages
from hotel_platform.jobs.models import Category
from hotel_platform.jobs.services.lifecycle import enqueue


@pytest.fixture
def broker_url(settings, socket_folder):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"


@pytest.fixture
def redis(broker_url, start_redis):
    return start_redis()


def count_messages(redis):
    return {key.decode(): redis.llen(key) for key in redis.keys("*") if not key.startswith(b"_kombu")}


def test_a_worker_is_woken_on_commit_and_on_requeue(committed_arena, redis):
    committed_arena.worker.hello("python")
    with transaction.atomic():
        job = committed_arena.match().job
        assert count_messages(redis) == {}
    assert count_messages(redis) == {"workers.python": 1}
    redis.flushall()
    committed_arena.worker.fail(job.pk)
    assert count_messages(redis) == {"workers.python": 1}


def test_redis_holds_one_message_for_each_slot_however_many_jobs_and_languages_wait(arena, redis):
    arena.worker.hello(*"abcdefghij", slots=2, name="all")
    arena.worker.hello("a", name="some")
    arena.worker.hello("z", name="other")
    for runtimes in ("a", "ab", "bcd", "defg", "ij", "az"):
        broker.publish_job(enqueue("match", runtimes, category=Category.LADDER))
    expected = {"workers.a.b.c.d.e.f.g.h.i.j": 2, "workers.a": 1}
    assert count_messages(redis) == expected
    redis.flushall()
    for _ in range(2):
        resend_lost_messages()
        assert count_messages(redis) == expected


def test_a_worker_of_the_first_protocol_is_sent_ids_on_its_own_queues(arena, redis):
    assert (
        arena.worker.call("hello", b'{"worker": "old", "runtimes": ["python"], "slots": 1}').status_code
        == 204
    )
    build = arena.upload().job
    broker.publish_job(build)
    body = msgspec.json.decode(redis.rpop("build.python"))["body"]
    assert msgspec.json.decode(b64decode(body))[0] == [build.pk]
    arena.match()
    for _ in range(2):
        resend_lost_messages()
        assert count_messages(redis) == {"build.python": 1, "match": 1}


def test_an_upload_is_accepted_while_redis_hangs(committed_arena, broker_url, socket_folder, start_redis):
    committed_arena.worker.hello("python")
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(str(socket_folder / "redis.sock"))
        mute.listen()
        assert committed_arena.upload().status == "queued"
    (socket_folder / "redis.sock").unlink()
    with pytest.raises(BrokerError):
        resend_lost_messages()
    redis = start_redis()
    resend_lost_messages()
    assert count_messages(redis) == {"workers.python": 1}


def test_no_broker_is_dialled_if_none_is_set(arena, monkeypatch):
    monkeypatch.setattr(broker, "_connect", lambda: pytest.fail("It tried to connect."))
    arena.worker.hello("python")
    broker.publish_job(arena.upload().job)
    resend_lost_messages()
