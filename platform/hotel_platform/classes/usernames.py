"""Usernames are public, so one that an organiser gives out says no more than a first name and an initial."""

import re
from collections.abc import Container
from itertools import chain, count

from django.core.exceptions import ValidationError

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import validate_username
from hotel_platform.classes.models import Member
from hotel_platform.classes.roster.cells import clean_identifier, find_address, fold_words, is_number

_MIN_TELLING_LENGTH = 4
_MAX_STEM_LENGTH = 20


def is_revealing(username: str, student_id: str) -> bool:
    """Whether this username gives away an email address or a student number."""
    username, number = username.lower(), clean_identifier(student_id).lower().lstrip("0")
    has_id = len(number) >= _MIN_TELLING_LENGTH and number in username
    return "@" in username or is_number(username) or has_id or (bool(number) and username == number)


def is_exposed(member: Member) -> bool:
    username = member.user.username
    # From the name ada@example.edu, release 0.1.0 made the username adaexampleedu.
    spelled = "".join(fold_words(find_address(member.name)))[:_MAX_STEM_LENGTH]
    spells_address = bool(spelled) and username.startswith(spelled)
    return member.has_joined and (spells_address or is_revealing(username, member.student_id))


def get_accounts() -> dict[str, str]:
    """Every name that logs in, in lower case, with its account's username."""
    pairs = User.objects.values_list("former_username", "username")
    return {name.lower(): pair[1] for pair in pairs for name in pair if name}


def generate_username(name: str, email: str, student_id: str, taken: Container[str]) -> str:
    """`taken` has the names in use, in lower case."""
    last, _, first = name.partition(",")
    mailbox = email.partition("@")[0].lower()
    without_addresses = " ".join(word for word in f"{first} {last}".split() if "@" not in word)
    words = [word for word in fold_words(without_addresses) if word.isalpha()]
    parts = words or [word for word in fold_words(re.sub(r"[._+-]", " ", mailbox)) if word.isalpha()]
    if len(parts) > 1:
        stem = f"{parts[0][:_MAX_STEM_LENGTH]}.{parts[-1][0]}"
    else:
        stem = "".join(words)[:_MAX_STEM_LENGTH]
    stem = User.normalize_username(stem)
    try:
        validate_username(stem)
    except ValidationError:
        stem = "student"
    if is_revealing(stem, student_id) or (stem == mailbox and not words):
        stem = "student"
    names = chain([stem], (f"{stem}{number}" for number in count(2)))
    return next(each for each in names if each.lower() not in taken)
