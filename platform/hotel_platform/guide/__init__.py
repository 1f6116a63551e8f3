"""The manual and the author's kit, served by the site."""
