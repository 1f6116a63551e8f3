from hotel_platform.tournaments.services.seeding import secrets as secrets  # type: ignore[attr-defined]  # noqa  # FORWARD
