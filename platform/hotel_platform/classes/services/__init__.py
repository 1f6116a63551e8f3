from hotel_platform.classes.services.membership import join_class as join  # noqa  # FORWARD
from hotel_platform.classes.services.membership import add_organiser as add_organiser  # noqa  # FORWARD
from hotel_platform.classes.services.membership import create_class as create_class  # noqa  # FORWARD
