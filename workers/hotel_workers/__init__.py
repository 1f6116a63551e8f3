"""Everything that runs bots: builds, the sandbox, the referee and the Celery worker."""
