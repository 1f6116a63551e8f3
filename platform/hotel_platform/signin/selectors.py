"""Whose a sign-in is, which addresses are verified, and which places on rosters those addresses have."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from knox.models import AuthToken

from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import is_privileged
from hotel_platform.classes.models import Member, MemberQuerySet
from hotel_platform.signin.models import DeclinedPlace
from hotel_platform.signin.providers import Identity, list_providers


@dataclass(frozen=True)
class SignIn:
    """A provider's account that is linked to a user's."""

    id: int
    issuer: str
    provider: str
    """Its name, or an empty string if the arena no longer uses this issuer."""
    addresses: list[str]
    nickname: str


def list_sign_ins(user: User) -> list[SignIn]:
    names = {provider.issuer: provider.name for provider in list_providers()}
    return [
        SignIn(each.pk, each.provider, names.get(each.provider, ""), **each.extra_data)
        for each in SocialAccount.objects.filter(user=user).order_by("pk")
    ]


def can_sign_in(user: User) -> bool:
    return any(each.provider for each in list_sign_ins(user))


def find_owner(identity: Identity) -> User | None:
    return User.objects.filter(
        socialaccount__provider=identity.issuer, socialaccount__uid=identity.subject
    ).first()


def get_provider_addresses(user: User) -> set[str]:
    return {address for each in list_sign_ins(user) for address in each.addresses}


def get_verified_addresses(user: User) -> set[str]:
    is_verified = user.email_is_confirmed and user.email.isascii()
    return get_provider_addresses(user) | ({user.email.lower()} if is_verified else set())


def get_address_holders() -> dict[str, set[int]]:
    """Every verified address, with the ids of the users who have it."""
    holders = defaultdict(set)
    for pk, address in User.objects.filter(email_is_confirmed=True).values_list("pk", Lower("email")):
        holders[address].add(pk)
    for pk, data in SocialAccount.objects.values_list("user", "extra_data"):
        for address in data["addresses"]:
            holders[address].add(pk)
    return holders


def find_places(addresses: Collection[str]) -> MemberQuerySet:
    """An address that several members of a class share, such as a teacher's, identifies nobody."""
    members = Member.objects.annotate(address=Lower("email"))
    others = members.filter(classroom=OuterRef("classroom"), address=OuterRef("address"))
    is_shared = Exists(others.exclude(pk=OuterRef("pk")))
    return members.filter(~is_shared, address__in=addresses).select_related("classroom", "user")


def get_offered_places(user: User) -> QuerySet[Member]:
    """The places that this user may take.

    One whose account has verified the address itself is settled, except for a move from a roster's account.
    """
    if not (addresses := get_verified_addresses(user)):
        return Member.objects.none()
    declined = DeclinedPlace.objects.filter(user=user).values("member")
    places = find_places(addresses).exclude(Q(user=user) | Q(pk__in=declined))
    held = places if user.is_from_roster else places.filter(user__is_from_roster=False)
    settled = [each.pk for each in held if each.email.lower() in get_verified_addresses(each.user)]
    return places.exclude(pk__in=settled).order_by("pk")


def is_unused(user: User) -> bool:
    """Whether nobody has ever acted as this user, as is so for a new account from a roster."""
    has_way_in = user.has_usable_password() or AuthToken.objects.filter(user=user).exists()
    return not (user.last_login or has_way_in or is_privileged(user) or user.bots.exists())


def may_have_account(identity: Identity) -> bool:
    """Whether an account in use, which could link this sign-in, has its address, itself or on a roster."""
    addresses, holders = identity.addresses, get_address_holders()
    ids = {pk for address in addresses for pk in holders.get(address, ())}
    ids |= {place.user_id for place in find_places(addresses) if not is_unused(place.user)}
    users = User.objects.filter(is_from_roster=False).alias(address=Lower("email"))
    return users.filter(Q(address__in=addresses) | Q(pk__in=ids)).exists()
