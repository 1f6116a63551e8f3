"""The report of bots that may be copies of one another."""
