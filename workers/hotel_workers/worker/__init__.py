"""`hotel worker`: Celery wakes it, and then it claims a job over HTTP, runs it and reports the result."""
