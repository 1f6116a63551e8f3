from tests.platform.classes.driver import ClassDriver as Course  # noqa  # FORWARD
