from hotel_cli.commands.options import parse_seed as checked_seed  # noqa  # FORWARD

__all__ = ["checked_seed"]  # TEMPORARY
