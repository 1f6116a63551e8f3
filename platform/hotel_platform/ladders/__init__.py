"""Ladders: which bots are entered, who plays next, and the standings."""
