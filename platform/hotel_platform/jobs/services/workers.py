"""Workers and their tokens."""

import re
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from hotel_contracts.jobs import Hello
from hotel_contracts.libraries.offers import make_tags
from hotel_platform.accounts.models import User
from hotel_platform.core import audit
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.text import sanitize_text
from hotel_platform.core.tokens import generate_token, hash_token
from hotel_platform.jobs.models import Job, Worker, WorkerToken
from hotel_platform.jobs.services.lifecycle import requeue_running


@transaction.atomic
def issue_worker_token(name: str) -> str:
    """Return a new token, which replaces any other of that name. Only its hash is stored."""
    if not re.fullmatch(r"[\w.:@-]{1,100}", name):
        raise RefusedError("A worker token's name is up to 100 letters, digits and . : @ - _")
    replaced = ", which replaces the previous one" if _revoke(name) else ""
    token = generate_token()
    WorkerToken.objects.create(name=name, digest=hash_token(token))
    audit.record(None, "worker_token.issue", f"Issued the worker token {name}{replaced}.")
    return token


@transaction.atomic
def revoke_worker_token(name: str, *, by: User | None = None) -> bool:
    """Requeue the token's jobs at once. Return False if there is no token of that name."""
    if revoked := _revoke(name):
        audit.record(by, "worker_token.revoke", f"Revoked the worker token {name}.")
    return revoked


def _revoke(name: str) -> bool:
    token = WorkerToken.objects.select_for_update().filter(name=name, revoked_at=None).first()
    if token is None:
        return False
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    token.workers.all().delete()
    for job in list(Job.objects.running().filter(token=token)):
        requeue_running(job)
    return True


def register_worker(token: WorkerToken, hello: Hello) -> None:
    tags = make_tags(library.name for library in hello.offer.extras) if hello.offer else []
    fields = {
        "runtimes": sorted({sanitize_text(runtime, 200) for runtime in hello.runtimes}) + sorted(tags),
        "offer": msgspec.to_builtins(hello.offer) or {},
        "slots": min(max(hello.slots, 0), 10_000),
        "protocol": hello.protocol,
        "seen_at": timezone.now(),
    }
    name = sanitize_text(hello.worker, 200)
    # This is usually one statement, since every worker keeps saying hello even in an idle arena.
    if not Worker.objects.filter(token=token, name=name).update(**fields):
        Worker.objects.update_or_create(token=token, name=name, defaults=fields)


def delete_stale_workers() -> None:
    Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=7)).delete()
