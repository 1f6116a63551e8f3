"""The Python libraries that a worker offers, and those that a bot asks for or uses."""
