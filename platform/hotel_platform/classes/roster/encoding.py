"""Turning a roster's bytes into text."""

from charset_normalizer import from_bytes

from hotel_platform.core.errors import RefusedError

SAVE_AS_UTF8 = 'In your spreadsheet, save it as "CSV UTF-8".'
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Windows (cp1252)",
    "mac-roman": "Mac (mac-roman)",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
}
# The default of 0.2 discards a correct reading of a few unusual names. UTF-16 read as UTF-8 scores near 4.
_MAX_MESS = 3.0


def decode(data: bytes, encoding: str = "") -> tuple[str, str]:
    """Return the text and its encoding, which is detected unless it is given as a key of `ENCODINGS`."""
    if encoding and encoding not in ENCODINGS:
        raise RefusedError(f"That encoding is unknown. Choose one of: {', '.join(ENCODINGS)}.")
    allowed = [encoding] if encoding else list(ENCODINGS)
    matches = from_bytes(data, cp_isolation=allowed, threshold=_MAX_MESS, preemptive_behaviour=False)
    # On a short file, `best` can rank nonsense in UTF-16 above valid UTF-8.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    if match is None:
        raise RefusedError(f"The file is not text in {encoding or 'any known encoding'}. {SAVE_AS_UTF8}")
    return str(match), match.encoding.replace("_", "-")
