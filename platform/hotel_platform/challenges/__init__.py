"""What authors ask for: unrated matches, and the sequential test between two of their versions."""
