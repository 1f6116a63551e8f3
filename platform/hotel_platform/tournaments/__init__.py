"""Tournaments, from registration to podium."""
