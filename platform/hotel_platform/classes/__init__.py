"""Classes: an organiser's students, and their progress."""
