"""People: signing up, logging in, passwords, API tokens, organisers, and leaving."""
