"""Matches and their games: making them, checking what workers report, and showing replays."""
