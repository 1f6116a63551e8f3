from hotel_workers.referee.entrants import house_entrant as house_entrant  # noqa  # FORWARD
from hotel_workers.referee.entrants import packaged_entrant as packaged_entrant  # noqa  # FORWARD
