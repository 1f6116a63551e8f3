"""Winning chances of finished games, worked out by workers."""
