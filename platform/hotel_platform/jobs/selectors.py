from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Final

import msgspec

from hotel_contracts.jobs import LINES_TAG
from hotel_contracts.libraries.offers import Library, Offer, make_tags
from hotel_platform.core.tokens import hash_token
from hotel_platform.jobs.models import Worker, WorkerToken

_OFFER_GRACE: Final = timedelta(minutes=10)


@dataclass(frozen=True)
class OfferedLibrary:
    name: str
    versions: list[str]
    modules: list[str]


def find_worker_token(token: str) -> WorkerToken | None:
    return WorkerToken.objects.filter(digest=hash_token(token), revoked_at=None).first()


def get_missing_worker_message(
    runtime: str, libraries: Collection[str] = (), *, uses_lines: bool = False
) -> str:
    """Explain to an author why no live worker has this runtime and these libraries. Empty if one can."""
    worker_runtimes = list(Worker.objects.live().values_list("runtimes", flat=True))
    if not worker_runtimes:
        return "No worker is running at the moment. The bot waits until the arena's operator starts one."
    if not any(runtime in runtimes for runtimes in worker_runtimes):
        return (
            f"No running worker has the {runtime} runtime. The bot waits until the arena's operator "
            "installs it: `hotel doctor` on a worker says how."
        )
    if uses_lines and not any({runtime, LINES_TAG}.issubset(runtimes) for runtimes in worker_runtimes):
        return (
            f"No running worker with the {runtime} runtime has the line protocol. The bot waits until the "
            "arena's operator upgrades one to release 0.2.0 or later."
        )
    if not any({runtime, *make_tags(libraries)}.issubset(runtimes) for runtimes in worker_runtimes):
        return (
            f"No running worker has the libraries that this bot uses: {', '.join(sorted(libraries))}. "
            "It waits, and loses no games, until the arena's operator offers them again or you upload a "
            "version without them."
        )
    return ""


def list_offers() -> list[Offer]:
    """Return each distinct offer of the workers that run Python.

    A worker counts until the others have gone on without it for a while, so that a restart or an outage does
    not change what the arena says it has.
    """
    rows = list(Worker.objects.order_by("pk").values_list("seen_at", "runtimes", "offer"))
    latest = max((seen_at for seen_at, _, _ in rows), default=None)
    offers = (
        msgspec.convert(offer, Offer)
        for seen_at, runtimes, offer in rows
        if latest and seen_at >= latest - _OFFER_GRACE and "python" in runtimes
    )
    return list(dict.fromkeys(offers))


def list_libraries(offers: Sequence[Offer]) -> list[OfferedLibrary]:
    """Return every library that any of the offers has, in the order of their names."""
    by_name = defaultdict[str, list[Library]](list)
    for offer in offers:
        for library in offer.libraries:
            by_name[library.name].append(library)
    return [
        OfferedLibrary(
            name,
            sorted({library.version for library in found} - {""}),
            sorted({module for library in found for module in library.modules}),
        )
        for name, found in sorted(by_name.items())
    ]


def list_python_versions(offers: Sequence[Offer]) -> list[str]:
    return sorted({offer.python for offer in offers} - {""})
