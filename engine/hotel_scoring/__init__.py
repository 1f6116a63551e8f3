"""Seatings, scores, ratings, matchmaking and tournaments, as pure functions over the results of games."""
