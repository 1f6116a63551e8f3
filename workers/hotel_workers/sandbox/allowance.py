"""What one sandbox may use: the limits of a playing bot, or those of a build."""

from dataclasses import dataclass
from typing import Self

from hotel_contracts.limits import MIB, Limits


@dataclass(frozen=True)
class Allowance:
    memory_bytes: int
    scratch_bytes: int
    tasks: int
    needs_processes: bool = False
    """A compiler starts other programs, so a build may do so even where no cgroup counts them."""

    @classmethod
    def of_bot(cls, limits: Limits) -> Self:
        return cls(limits.memory_mib * MIB, limits.scratch_mib * MIB, limits.tasks)

    @classmethod
    def of_build(cls, limits: Limits) -> Self:
        # Room for a copy of the sources, the intermediate files and the result.
        scratch_mib = max(limits.scratch_mib, 4 * limits.upload_unpacked_mib)
        return cls(limits.build_memory_mib * MIB, scratch_mib * MIB, limits.tasks, needs_processes=True)
