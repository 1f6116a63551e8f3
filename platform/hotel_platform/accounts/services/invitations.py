"""One-time sign-up links."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.permissions import can_log_in
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError
from hotel_platform.core.tokens import generate_token, hash_token

INVITATION_LIFETIME = timedelta(days=14)


@transaction.atomic
def create_operator_link() -> str | None:
    """Return a new link that replaces the previous one, or None if an operator can already log in."""
    Invitation.objects.filter(created_by=None).delete()
    if any(map(can_log_in, User.objects.filter(is_superuser=True, is_active=True))):
        return None
    audit.record(None, "invitation.create", "Created the link at which the operator signs up.")
    return _save_invitation(Invitation(makes_organiser=True, makes_operator=True))


@transaction.atomic
def create_invitations(count: int, *, organiser: bool, by: User) -> list[str]:
    """Return `count` URLs, each of which lets one person sign up."""
    if not by.is_organiser or (organiser and not by.is_superuser):
        raise ForbiddenError("An organiser invites authors, and only the operator invites organisers.")
    if conf.SIGN_UP is conf.SignUp.CLOSED and not organiser:
        raise ForbiddenError("Sign-up is closed here. A class's roster can still make accounts.")
    until = timezone.now() + INVITATION_LIFETIME
    role = "organiser" if organiser else "author"
    audit.record(by, "invitation.create", f"Created {count} {role} invitation{pluralize(count)}.")
    return [
        _save_invitation(Invitation(makes_organiser=organiser, created_by=by, expires_at=until))
        for _ in range(count)
    ]


@transaction.atomic
def revoke_invitations(*, by: User) -> None:
    """Revoke this organiser's unused invitations."""
    if count := by.sign_up_invitations.all().delete()[0]:
        audit.record(by, "invitation.revoke", f"Revoked {count} unused invitation{pluralize(count)}.")


def _save_invitation(invitation: Invitation) -> str:
    token = generate_token()
    invitation.digest = hash_token(token)
    invitation.save()
    return f"{settings.HOTEL_URL}{reverse('invitation', args=[token])}"


def get_invitation(token: str) -> Invitation:
    return get_invitation_by_digest(hash_token(token))


def get_invitation_by_digest(digest: str) -> Invitation:
    invitation = Invitation.objects.exclude(expires_at__lt=timezone.now()).filter(digest=digest).first()
    if invitation is None:
        raise ConflictError("This link has been used, or is out of date. Log in, or ask for a new link.")
    return invitation
