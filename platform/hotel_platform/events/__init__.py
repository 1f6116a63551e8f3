"""The arena's name and look, and each event's description, dates and calendar."""
