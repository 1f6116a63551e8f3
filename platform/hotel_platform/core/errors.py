"""Errors that refuse a request. Services raise them; pages and the API return their message and status."""

from hotel_engine import HotelError


class RefusedError(HotelError):
    status = 400
    headers: dict[str, str] = {}


class ForbiddenError(RefusedError):
    status = 403


class ConflictError(RefusedError):
    status = 409


class QuotaError(RefusedError):
    status = 429


class RateLimitError(QuotaError):
    def __init__(self, message: str, *, wait: int) -> None:
        super().__init__(f"{message} Try again in {wait} s.")
        self.headers = {"Retry-After": str(wait)}


class TooLargeError(RefusedError):
    status = 413

    def __init__(self, limit: int) -> None:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        super().__init__(f"That is too large: at most {size} can be sent here.")
