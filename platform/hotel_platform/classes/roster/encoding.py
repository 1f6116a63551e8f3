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
    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=_MAX_MESS, preemptive_behaviour=False)
    # On a short file, `best` can rank nonsense in UTF-16 above valid UTF-8.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    if match is None:
        raise RefusedError(f"That is not a text file. {SAVE_AS_UTF8}")
    detected = match.encoding.replace("_", "-")
    if not encoding:
        return str(match), detected
    error = RefusedError(f"The file is not in {encoding}. It appears to be in {detected}.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise error from None
    # A single-byte encoding decodes almost anything, so a wrong choice would silently garble Unicode.
    if (match.bom or detected == "utf-8") and text.lstrip("\ufeff") != str(match).lstrip("\ufeff"):
        raise error
    return text, encoding
