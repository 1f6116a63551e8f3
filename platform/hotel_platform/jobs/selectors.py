from hotel_platform.core.tokens import hash_token
from hotel_platform.jobs.models import Worker, WorkerToken


def find_worker_token(token: str) -> WorkerToken | None:
    return WorkerToken.objects.filter(digest=hash_token(token), revoked_at=None).first()


def get_missing_worker_message(runtime: str) -> str:
    """Explain to an author why no live worker can run this runtime. Empty if one can."""
    worker_runtimes = list(Worker.objects.live().values_list("runtimes", flat=True))
    if not worker_runtimes:
        return "No worker is running at the moment. The bot waits until the arena's operator starts one."
    if not any(runtime in runtimes for runtimes in worker_runtimes):
        return (
            f"No running worker has the {runtime} runtime. The bot waits until the arena's operator "
            "installs it: `hotel doctor` on a worker says how."
        )
    return ""
