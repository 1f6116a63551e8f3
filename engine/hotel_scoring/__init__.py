"""Seatings, scores and ratings: pure functions over the results of games."""
