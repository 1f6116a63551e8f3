"""Random secrets: long tokens, and short codes that people type from a slide or a slip of paper."""

import hashlib
import re
import secrets

_CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # No characters that look alike.


def generate_token() -> str:
    # Hex, so that it never starts with a dash on a command line and a double click selects all of it.
    return secrets.token_hex(24)


def hash_token(token: str) -> str:
    """A fast hash is enough: a token is random, and too long to guess."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def generate_code(length: int) -> str:
    return normalize_code("".join(secrets.choice(_CODE_ALPHABET) for _ in range(length)))


def normalize_code(text: str) -> str:
    """Return the code in its canonical form, whatever case, spaces and dashes were typed."""
    letters = re.sub("[^A-Z0-9]", "", text.upper())
    return "-".join(re.findall(".{1,4}", letters))
