from hotel_platform.core.csv_export import csv_response as csv_response  # noqa  # FORWARD
