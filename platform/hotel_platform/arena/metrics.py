from hotel_platform.operations.metrics import ArenaCollector

__all__ = ["ArenaCollector"]
