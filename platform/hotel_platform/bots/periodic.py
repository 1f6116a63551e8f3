from hotel_platform.bots.services.libraries import reroute_waiting_builds
from hotel_platform.hooks import PeriodicJob

JOBS = [PeriodicJob("reroute builds that wait for a library", reroute_waiting_builds, every_seconds=60)]
