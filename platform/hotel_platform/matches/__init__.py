"""Matches and their games: creating them, verifying what workers report, and showing replays."""
