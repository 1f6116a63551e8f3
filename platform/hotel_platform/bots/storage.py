from hotel_platform.bots.services.uploads import store_package as store_package  # noqa  # FORWARD
