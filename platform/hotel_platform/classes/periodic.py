from hotel_platform.classes.services.retention import erase_expired_records
from hotel_platform.hooks import PeriodicJob

JOBS = [PeriodicJob("erase former students from classes' records", erase_expired_records, every_seconds=600)]
