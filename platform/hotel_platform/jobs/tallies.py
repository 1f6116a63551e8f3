from hotel_platform.jobs.services.metrics import BUCKETS as BUCKETS  # noqa  # FORWARD
from hotel_platform.jobs.services.metrics import count_claim as count_claim  # noqa  # FORWARD
from hotel_platform.jobs.services.metrics import count_unfinished_attempt as count_ending  # noqa  # FORWARD
from hotel_platform.jobs.services.metrics import count_result as count_result  # noqa  # FORWARD
from hotel_platform.jobs.services.metrics import merge_deleted_worker_tallies as merge_forgotten_workers  # noqa  # FORWARD
