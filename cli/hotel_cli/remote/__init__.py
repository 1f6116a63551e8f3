"""The client of an arena's HTTP API, and the commands' work that goes through it."""
