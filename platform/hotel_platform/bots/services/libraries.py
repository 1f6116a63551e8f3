"""Sends the build of a bot that uses extra Python libraries to a worker that has them."""

from collections.abc import Mapping, Sequence

from hotel_contracts.libraries.offers import Offer
from hotel_contracts.libraries.usage import find_used_libraries
from hotel_contracts.packages import Package
from hotel_platform.bots.models import BuildRecord, Version, VersionStatus
from hotel_platform.jobs.models import JobState
from hotel_platform.jobs.selectors import list_offers
from hotel_platform.jobs.services import lifecycle


def choose_libraries(package: Package) -> dict[str, str]:
    """Return the offered libraries that the bot uses, or as many of them as any one worker has."""
    offers = list_offers()
    offered = {library.name: library for offer in offers for library in offer.extras}
    return _narrow_to_one_worker(find_used_libraries(package, list(offered.values())), offers)


def _narrow_to_one_worker(libraries: Mapping[str, str], offers: Sequence[Offer]) -> dict[str, str]:
    choices = [
        {library.name: library.version for library in offer.extras if library.name in libraries}
        for offer in offers
    ]
    return max(choices, key=len, default={})


def rebuild_with_new_libraries(version: Version, libraries: Mapping[str, str]) -> None:
    """Give a failed version another trial, if the arena has since added or changed a library that it uses."""
    if (
        version.job
        and version.status == VersionStatus.FAILED
        and libraries.items() - version.libraries.items()
    ):
        version.libraries = dict(libraries)
        if lifecycle.run_again(version.job, version.runtimes):
            Version.objects.filter(pk=version.pk).update(libraries=version.libraries, failure="")
            BuildRecord.objects.filter(version=version).delete()


def reroute_waiting_builds() -> None:
    """Stop waiting for libraries that are no longer offered. The trial game then tells the author."""
    waiting = Version.objects.filter(job__state=JobState.QUEUED).exclude(libraries={})
    versions = list(waiting.select_related("job"))
    offers = list_offers() if versions else []
    for version in versions:
        remaining = _narrow_to_one_worker(version.libraries, offers)
        if version.job and remaining.keys() != version.libraries.keys():
            version.libraries = remaining
            if lifecycle.reroute(version.job, version.runtimes):
                waiting.filter(pk=version.pk).update(libraries=remaining)
