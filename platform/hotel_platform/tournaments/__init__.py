"""Runs tournaments from registration to podium, by the rules in `hotel_scoring.tournaments`."""
