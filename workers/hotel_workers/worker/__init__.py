"""`hotel worker`: Celery wakes it, and it claims, plays and reports jobs over HTTP."""
