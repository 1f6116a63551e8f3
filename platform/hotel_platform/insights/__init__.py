"""What a bot's games say about it."""
