"""Serves the pages of docs/ as the site's guide, and the author's kit for pip."""
