"""The settings of classes. docs/classes.md lists them."""

from hotel_platform import environment

KEEP_MARKS_DAYS = environment.get_number("HOTEL_KEEP_MARKS_DAYS", 365, 1, 3650)
