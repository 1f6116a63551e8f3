"""Linking a provider's account to a user's, and creating a user for one.

An address never finds an account. Whoever made that account, or typed that address, may have a way into it.
"""

from contextlib import suppress

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.permissions import can_log_in, may_sign_up
from hotel_platform.accounts.services.names import validate_chosen_name
from hotel_platform.accounts.services.users import get_reserved_names, sign_up
from hotel_platform.classes.usernames import generate_username, get_accounts
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.signin.providers import Identity, list_providers
from hotel_platform.signin.selectors import find_owner, find_places


def check_domains(identity: Identity) -> None:
    if conf.SIGN_IN_DOMAINS and not identity.addresses:
        raise ForbiddenError(
            f"To sign in here you need a verified address at {' or '.join(conf.SIGN_IN_DOMAINS)}, and "
            f"{identity.issuer} reports none for this account. Verify one there, or use another account."
        )


def check_admission(identity: Identity, invitation: Invitation | None, *, has_code: bool) -> None:
    """A roster admits its students in every mode of HOTEL_SIGN_UP, as it creates accounts in every mode."""
    is_by_invitation = conf.SIGN_UP is conf.SignUp.INVITATION
    if may_sign_up(invitation) or (has_code and is_by_invitation) or find_places(identity.addresses).exists():
        return
    cause = f"no class has {identity.addresses[0]} on its roster" if identity.addresses else ""
    advice = "for a sign-up link or a join code" if is_by_invitation else "to put your address on a roster"
    raise ForbiddenError(
        f"Sign-up is not open here, and {cause or f'{identity.issuer} reports no verified address for you'}. "
        f"Ask an organiser {advice}. If you made an account yourself, log in and link this sign-in to it."
    )


@transaction.atomic
def create_user(identity: Identity, invitation: Invitation | None) -> User:
    # The lock keeps two people with one name, who arrive together, from being given the same username.
    User.objects.select_for_update(no_key=True).order_by("pk").first()
    user = sign_up(_choose_username(identity), None, invitation)
    _store(identity, user)
    return user


def _choose_username(identity: Identity) -> str:
    with suppress(ValidationError):
        validate_chosen_name(identity.nickname)
        return identity.nickname
    address = next(iter(identity.addresses), "")
    return generate_username(identity.name, address, "", {*get_accounts(), *get_reserved_names()})


@transaction.atomic
def link(identity: Identity, user: User) -> None:
    """It also ends the password links of the user's classes, with which an organiser could get in."""
    if user.is_from_roster:
        raise ForbiddenError("A class's roster made this account, so no sign-in can be linked to it.")
    _lock(user)
    if (owner := find_owner(identity)) and owner != user:
        raise ConflictError(
            f"That sign-in belongs to the account {owner}. To move it here, sign in with it, and unlink it "
            "or delete that account."
        )
    if owner is None and SocialAccount.objects.filter(user=user, provider=identity.issuer).exists():
        raise ConflictError(f"You have linked another account at {identity.issuer}. Unlink that one first.")
    _store(identity, user)
    user.class_places.update(allows_reset=False)
    user.password_links.exclude(issued_by=None).delete()
    audit.record(user, "sign_in.link", f"Linked a sign-in at {identity.issuer}.", user=user)


@transaction.atomic
def refresh(identity: Identity, user: User) -> None:
    """Store what the provider says today, so that an address which it no longer verifies is forgotten."""
    if not user.is_active:
        raise ForbiddenError("This account is disabled. Ask the arena's operator.")
    SocialAccount.objects.filter(provider=identity.issuer, uid=identity.subject).update(
        extra_data=_describe(identity)
    )
    _confirm_address(identity, user)


def _store(identity: Identity, user: User) -> None:
    try:
        SocialAccount.objects.update_or_create(
            provider=identity.issuer,
            uid=identity.subject,
            user=user,
            defaults={"extra_data": _describe(identity)},
        )
    except IntegrityError:
        raise ConflictError("That sign-in has just been linked to another account. Sign in again.") from None
    user.email = user.email or next(iter(identity.addresses), "")
    user.save(update_fields=["email"])
    _confirm_address(identity, user)


def _describe(identity: Identity) -> dict[str, object]:
    return {"addresses": identity.addresses, "nickname": identity.nickname}


def _confirm_address(identity: Identity, user: User) -> None:
    if user.email.lower() in identity.addresses:
        User.objects.filter(pk=user.pk, email=user.email).update(email_is_confirmed=True)
        user.email_is_confirmed = True


@transaction.atomic
def unlink(account: SocialAccount, user: User) -> None:
    _lock(user)
    could_log_in = can_log_in(user)
    account.delete()
    if could_log_in and not can_log_in(user):
        advice = "Add a password, or link another account," if conf.PASSWORDS else "Link another account"
        raise ConflictError(f"That is your only way to log in. {advice} first.")
    audit.record(user, "sign_in.unlink", f"Unlinked a sign-in at {account.provider}.", user=user)


def unlink_all(user: User) -> None:
    SocialAccount.objects.filter(user=user).delete()


@transaction.atomic
def move_issuer(old: str) -> int:
    """Let the sign-ins of an issuer's old address work at HOTEL_OIDC_URL. Return how many there are."""
    old, providers = old.rstrip("/"), {each.id: each.issuer for each in list_providers()}
    if "oidc" not in providers or old in providers.values():
        raise RefusedError("Set HOTEL_OIDC_URL to the issuer's new address, and give its old address here.")
    accounts, current = (SocialAccount.objects.filter(provider=each) for each in (old, providers["oidc"]))
    if not accounts.exists():
        known = SocialAccount.objects.order_by("provider").values_list("provider", flat=True).distinct()
        raise RefusedError(f"Nobody has signed in at {old}. The issuers are: {', '.join(known) or 'none'}.")
    movable = accounts.exclude(uid__in=current.values("uid")).exclude(user__in=current.values("user"))
    count: int = movable.update(provider=providers["oidc"])
    audit.record(None, "sign_in.move", f"Moved the sign-ins at {old} to {providers['oidc']}: {count}.")
    return count


def _lock(user: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
