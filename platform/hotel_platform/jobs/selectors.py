from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Final

import msgspec
from django.utils.text import get_text_list

from hotel_contracts.jobs import LINES_TAG
from hotel_contracts.libraries.offers import TAG_PREFIX, Library, Offer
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


def list_live_runtimes() -> list[set[str]]:
    """Return what each live worker has."""
    return [set(runtimes) for runtimes in Worker.objects.live().values_list("runtimes", flat=True)]


def describe_missing_worker(runtimes: Iterable[str], workers: Sequence[set[str]]) -> str:
    """Say why none of these workers can run a job that needs these runtimes. Empty if one can."""
    needed = set(runtimes)
    if not workers:
        return "No worker is running at the moment."
    if any(needed <= worker for worker in workers):
        return ""
    if nowhere := needed.difference(*workers):
        return f"No running worker has {_name_runtimes(nowhere, 'or')}."
    return f"No running worker has {_name_runtimes(needed - set.intersection(*workers), 'and')} together."


def _name_runtimes(runtimes: set[str], conjunction: str) -> str:
    def name(runtime: str) -> str:
        if runtime.startswith(TAG_PREFIX):
            return f"the library {runtime.removeprefix(TAG_PREFIX)}"
        return "the line protocol of release 0.2.0" if runtime == LINES_TAG else f"the {runtime} runtime"

    return str(get_text_list(sorted(map(name, runtimes)), conjunction))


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
