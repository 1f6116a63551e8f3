"""Tokens that are shown once and stored as a hash."""

import hashlib
import secrets


def new_token() -> str:
    # Hex, so that it never starts with a dash on a command line and a double click selects all of it.
    return secrets.token_hex(24)


def token_digest(token: str) -> str:
    """A fast hash is enough: a token is random, and too long to guess."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
