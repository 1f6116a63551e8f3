from hotel_platform.classes.selectors.classes import get_own_class

__all__ = ["get_own_class"]
