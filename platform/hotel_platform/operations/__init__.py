"""Running an arena: workers, stuck jobs, backups and retention."""
