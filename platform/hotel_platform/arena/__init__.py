"""The arena as a whole: its home page, set-up, health and metrics."""
