"""Operating an arena: health checks, metrics, stuck jobs, backups and data retention."""
