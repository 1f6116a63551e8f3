"""The download of all that the arena holds about a user."""
