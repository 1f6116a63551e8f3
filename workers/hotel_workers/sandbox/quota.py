"""The resources that one sandbox may use, which differ between a playing bot and a build."""

from dataclasses import dataclass
from typing import Self

from hotel_contracts.limits import MIB, Limits


@dataclass(frozen=True)
class Quota:
    memory_bytes: int
    scratch_bytes: int
    tasks: int
    needs_fork: bool = False
    """A compiler starts other programs, so a build may fork even when no cgroup counts its processes."""

    @classmethod
    def for_bot(cls, limits: Limits) -> Self:
        return cls(limits.memory_mib * MIB, limits.scratch_mib * MIB, limits.tasks)

    @classmethod
    def for_build(cls, limits: Limits) -> Self:
        # A build needs space for a copy of the sources, the intermediate files and the result.
        scratch_mib = max(limits.scratch_mib, 4 * limits.upload_unpacked_mib)
        return cls(limits.build_memory_mib * MIB, scratch_mib * MIB, limits.tasks, needs_fork=True)
