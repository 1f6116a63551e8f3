"""Winning chances of finished games, computed by workers."""
