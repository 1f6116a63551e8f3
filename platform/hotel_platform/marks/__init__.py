"""A class's marking scheme, and its exports."""
