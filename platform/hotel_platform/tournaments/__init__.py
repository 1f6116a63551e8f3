"""Tournaments from registration to podium. `hotel_scoring.tournaments` has the rules; this app runs them."""
