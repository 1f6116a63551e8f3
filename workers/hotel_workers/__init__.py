"""Everything that runs bots: packages, the sandbox, the referee and the Celery worker."""
