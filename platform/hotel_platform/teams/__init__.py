"""Teams: several people who own bots together."""
