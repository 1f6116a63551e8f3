from hotel_platform.matches.services import MIN_ABANDONED_MATCHES as ABANDONED_TABLES  # noqa  # FORWARD
from hotel_platform.matches.services import bench_suspects as bench_suspects  # noqa  # FORWARD
