"""The library that all apps use: the base templates, errors, rate limits, pagination and the scheduler."""
