"""Classes: an organiser's students, and how they are doing."""
