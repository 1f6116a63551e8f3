"""Unrated matches that authors request, and the sequential test between two of their versions."""
