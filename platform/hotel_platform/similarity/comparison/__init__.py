"""Comparing bots' sources. Nothing here uses Django or the database."""
