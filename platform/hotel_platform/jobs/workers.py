"""Workers and their tokens."""

import re
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from hotel_contracts.jobs import Hello
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.text import sanitize_text
from hotel_platform.core.tokens import new_token, token_digest
from hotel_platform.jobs.models import Worker, WorkerToken
from hotel_platform.jobs.services import release_leases


@transaction.atomic
def issue_worker_token(name: str) -> str:
    """A new token, which replaces any other of that name. Only its hash is kept."""
    if not re.fullmatch(r"[\w.:@-]{1,100}", name):
        raise RefusedError("A worker token's name is up to 100 letters, digits and . : @ - _")
    revoke_worker_token(name)
    token = new_token()
    WorkerToken.objects.create(name=name, digest=token_digest(token))
    return token


@transaction.atomic
def revoke_worker_token(name: str) -> bool:
    """False if there is none of that name. Its jobs go back to the queue at once."""
    token = WorkerToken.objects.select_for_update().filter(name=name, revoked_at=None).first()
    if token is None:
        return False
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    token.workers.all().delete()
    release_leases(token)
    return True


def find_worker_token(token: str) -> WorkerToken | None:
    return WorkerToken.objects.filter(digest=token_digest(token), revoked_at=None).first()


def greet(token: WorkerToken, hello: Hello) -> None:
    described = {
        "runtimes": sorted({sanitize_text(runtime, 200) for runtime in hello.runtimes}),
        "slots": min(max(hello.slots, 0), 10_000),
        "seen_at": timezone.now(),
    }
    Worker.objects.update_or_create(token=token, name=sanitize_text(hello.worker, 200), defaults=described)


def forget_gone_workers() -> None:
    Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=7)).delete()


def why_no_worker_for(runtime: str) -> str:
    """What to tell an author whose bot no live worker can run. Empty if one can."""
    offered = list(Worker.objects.live().values_list("runtimes", flat=True))
    if not offered:
        return "No worker is running at the moment. The bot waits until the arena's operator starts one."
    if not any(runtime in runtimes for runtimes in offered):
        return (
            f"No running worker has the {runtime} runtime. The bot waits until the arena's operator "
            "installs it: `hotel doctor` on a worker says how."
        )
    return ""
