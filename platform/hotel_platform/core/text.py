"""Text from outside, made fit to store."""


def sanitize_text(text: str, most: int) -> str:
    """Without NUL, which PostgreSQL refuses, and cut in the middle to about `most` characters.

    A compiler's first error and a traceback's last line are the parts that matter.
    """
    if len(text) > most:
        half = most // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"
    return text.replace("\0", "\ufffd")
