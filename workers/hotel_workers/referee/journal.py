from hotel_workers.referee.logs import LogRecorder as Journal  # noqa  # FORWARD
