from hotel_platform.bots.services.uploads import Submission as Submission  # noqa  # FORWARD
from hotel_platform.bots.services.uploads import max_upload_bytes as upload_body_bytes  # noqa  # FORWARD
from hotel_platform.bots.services.uploads import submit_version as submit_version  # noqa  # FORWARD
