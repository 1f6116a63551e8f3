from hotel_platform.hooks import PeriodicJob
from hotel_platform.marks.services.boss_tests import plan_tests, start_tests
from hotel_platform.marks.services.schemes import erase_orphaned_overrides


def run_boss_tests() -> None:
    plan_tests()
    start_tests()


JOBS = [
    PeriodicJob("start the boss tests for marks", run_boss_tests, every_seconds=2),
    PeriodicJob("erase former students' overrides", erase_orphaned_overrides, every_seconds=60),
]
