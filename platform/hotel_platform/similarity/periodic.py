from hotel_platform.hooks import PeriodicJob
from hotel_platform.similarity.services import make_requested_reports

JOBS = [PeriodicJob("compare bots' sources", make_requested_reports, keeps_up=True)]
