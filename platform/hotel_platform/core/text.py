"""Preparing untrusted text for the database."""


def sanitize_text(text: str, max_length: int) -> str:
    """Replace NUL, which PostgreSQL refuses, and shorten the text to about `max_length` characters.

    The middle is cut, because a compiler's first error and a traceback's last line matter most.
    """
    if len(text) > max_length:
        half = max_length // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"
    return text.replace("\0", "\ufffd")
