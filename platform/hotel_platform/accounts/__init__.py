"""User accounts: signing up, logging in, passwords, API tokens, roles and deletion."""
