from hotel_platform.hooks import PeriodicJob
from hotel_platform.insights.mistakes import review_due_versions

JOBS = [PeriodicJob("look for versions' mistakes", review_due_versions, every_seconds=3)]
