"""Choosing a username, which is the name that everyone sees."""

import unicodedata

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import NAME_TAKEN, validate_new_username, validate_username
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, QuotaError, RefusedError

MAX_PAST_NAMES = 5
_SIMILAR_ALPHABETS = {"LATIN", "CYRILLIC", "GREEK"}


def validate_chosen_name(name: str, user: User | None = None) -> None:
    """Raise `ValidationError` unless this user, or a new one, may take the name."""
    validate_username(name)
    if user and name.casefold() in map(str.casefold, [user.username, user.former_username, *user.past_names]):
        return
    validate_new_username(name)
    if len({unicodedata.name(letter, "").partition(" ")[0] for letter in name} & _SIMILAR_ALPHABETS) > 1:
        raise ValidationError("A name cannot mix Latin, Greek and Cyrillic letters, because they look alike.")
    # SQLite ignores the case of ASCII letters only.
    if name.casefold() in map(str.casefold, User.objects.values_list("username", flat=True)):
        raise ValidationError(NAME_TAKEN)


def rename(user: User, name: str) -> None:
    """The account's first username goes on logging in."""
    name = User.normalize_username(name)
    try:
        validate_chosen_name(name, user)
        with transaction.atomic():
            hooks.before_author_action.call()
            current = User.objects.select_for_update(no_key=True).get(pk=user.pk, is_active=True)
            if name == current.username:
                return
            names = {each.casefold(): each for each in [*current.past_names, current.username]}
            names.pop(name.casefold(), None)
            if len(names) > MAX_PAST_NAMES:
                raise QuotaError(
                    f"After {MAX_PAST_NAMES} changes of name, you can only go back to an old one."
                )
            user.former_username = current.former_username or (current.username if names else "")
            user.username, user.past_names = name, list(names.values())
            user.save(update_fields=["username", "former_username", "past_names"])
            audit.record(user, "user.rename", "Changed their own username.", user=user)
    except ValidationError as error:
        raise RefusedError(" ".join(error.messages)) from None
    except IntegrityError:
        raise ConflictError(NAME_TAKEN) from None


def get_past_names() -> list[str]:
    """Old results, records and archives carry these names, so nobody else may have one."""
    renamed = User.objects.exclude(former_username="").values_list("past_names", flat=True)
    return [name for names in renamed for name in names]
