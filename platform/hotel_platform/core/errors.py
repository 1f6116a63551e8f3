"""Refusals. Services raise them; pages and the API show the message, with the status."""

from hotel_engine import HotelError


class RefusedError(HotelError):
    status = 400


class ForbiddenError(RefusedError):
    status = 403


class ConflictError(RefusedError):
    status = 409


class QuotaError(RefusedError):
    status = 429
