"""Ladders: who is entered, who plays next, and the standings."""
