"""The Django platform: accounts, bots, matches and ladders, as pages and as an API."""
