"""Running an arena. This package needs the platform, so the author's kit leaves it out."""
