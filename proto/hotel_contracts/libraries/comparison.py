"""Warnings about a bot's requirements, given what the workers offer."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hotel_contracts.libraries.offers import Offer
from hotel_contracts.libraries.requirements import Requirements

_SDK: Final = "hotel-arena"
_LINUX: Final = {"os_name": "posix", "platform_system": "Linux", "sys_platform": "linux", "extra": ""}


def compare_requirements(requirements: Requirements, offers: Sequence[Offer], place: str) -> list[str]:
    """`place` starts a sentence, as "This arena" does. With no offers, nothing is known to be missing."""
    missing: dict[str, None] = {}
    differing: dict[str, None] = {}
    for requirement in map(Requirement, requirements.wanted):
        name = canonicalize_name(requirement.name)
        if name == _SDK or not any(_applies(requirement, offer) for offer in offers):
            continue
        versions = {each.version for offer in offers for each in offer.libraries if each.name == name}
        known = sorted(filter(None, versions))
        if not versions:
            missing[requirement.name] = None
        elif not all(_allows(requirement, version) for version in known):
            differing[f"{requirement.name} {' or '.join(known)}, not {requirement.specifier}"] = None
    warnings = []
    if missing:
        warnings.append(
            f"{place} does not have these requirements: {', '.join(missing)}. "
            "Requirements are never installed, so the bot fails if it imports one of them."
        )
    if differing:
        warnings.append(f"{place} has other versions than the bot requires: {'; '.join(differing)}.")
    return warnings + requirements.problems


def _allows(requirement: Requirement, version: str) -> bool:
    with suppress(ValueError):
        return requirement.specifier.contains(version, prereleases=True)
    return False


def _applies(requirement: Requirement, offer: Offer) -> bool:
    """Markers are judged for the worker, whatever system this code runs on."""
    worker = {
        "python_full_version": offer.python,
        "python_version": ".".join(offer.python.split(".")[:2]),
        "platform_machine": offer.machine,
    }
    environment = _LINUX | {key: value for key, value in worker.items() if value}
    with suppress(ValueError, KeyError, RecursionError):
        return requirement.marker is None or requirement.marker.evaluate(environment)
    return True
