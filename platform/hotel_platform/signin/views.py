"""Going to a provider and coming back, and linking or unlinking its account."""

import time
from urllib.parse import urlencode

import msgspec
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from hotel_platform.accounts.authentication import log_in
from hotel_platform.accounts.forms import CurrentPasswordForm
from hotel_platform.accounts.models import Invitation, User
from hotel_platform.accounts.permissions import require_user
from hotel_platform.accounts.services.invitations import get_invitation_by_digest
from hotel_platform.accounts.services.users import use_invitation
from hotel_platform.accounts.views import limit_sign_ups
from hotel_platform.classes.selectors.classes import find_class_by_code
from hotel_platform.classes.views import VISITOR_RATE
from hotel_platform.core.errors import ForbiddenError, RefusedError
from hotel_platform.core.throttling import RateLimit, get_client_network
from hotel_platform.signin import handshake, selectors
from hotel_platform.signin.intents import LIFETIME_SECONDS, Intent, Purpose
from hotel_platform.signin.providers import Identity, Provider, get_provider
from hotel_platform.signin.services import places, sign_ins

_NEWCOMER = "newcomer"


@login_not_required
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    intent = Intent.from_next_path(request.POST.get("next", ""))
    if "again" in request.POST and request.user.is_authenticated:
        intent = Intent(Purpose.PROVE, request.user.pk, intent.next_path)
    return _send_onward(request, get_provider(provider_id), intent)


@never_cache
@login_required
def link(request: HttpRequest, provider_id: str) -> HttpResponse:
    provider, form = get_provider(provider_id), CurrentPasswordForm(request)
    if require_user(request).is_from_roster:
        status = 403 if request.method == "POST" else 200
        return render(request, "signin/from_roster.html", {"provider": provider}, status=status)
    if not form.is_valid():
        return render(request, "signin/link.html", {"form": form, "provider": provider})
    return _send_onward(request, provider, Intent(Purpose.LINK, request.user.pk))


def _send_onward(request: HttpRequest, provider: Provider, intent: Intent) -> HttpResponse:
    """A repeated form gets its first response again, so the one-time state is made by the next request."""
    query = urlencode({"intent": intent.sign(request)})
    return redirect(f"{reverse('sign-in-onward', args=[provider.id])}?{query}")


@login_not_required
@never_cache
@require_GET
def onward(request: HttpRequest, provider_id: str) -> HttpResponse:
    """A page, not a redirect: the policy `form-action 'self'` covers every redirect that follows a form."""
    provider, intent = get_provider(provider_id), Intent.unsign(request, request.GET.get("intent", ""))
    RateLimit("log-ins", settings.HOTEL_LOG_INS_PER_MINUTE).hit(get_client_network(request))
    ask_again = intent.purpose is not Purpose.ENTER
    url = handshake.begin(request, provider, msgspec.to_builtins(intent), ask_again=ask_again)
    return render(request, "signin/onward.html", {"url": url, "provider": provider})


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    provider = get_provider(provider_id)
    identity, data = handshake.finish(request, provider)
    intent = msgspec.convert(data, Intent)
    sign_ins.check_domains(identity)
    if intent.purpose is not Purpose.ENTER and intent.user != request.user.pk:
        raise RefusedError(handshake.EXPIRED)
    if intent.purpose is Purpose.LINK:
        sign_ins.link(identity, require_user(request))
        messages.success(request, f"From now on you can sign in with {provider.name}.")
        places.invite_user(require_user(request))
        return redirect("account")
    owner = selectors.find_owner(identity)
    if intent.purpose is Purpose.PROVE and owner != request.user:
        raise ForbiddenError(f"That sign-in is not linked to {request.user}. Use the one that is.")
    if owner:
        return _enter(request, owner, identity, intent)
    _admit(request, identity, intent)
    if selectors.may_have_account(identity):
        request.session[_NEWCOMER] = msgspec.to_builtins((identity, intent, time.time()))
        return redirect("sign-in-new")
    return _sign_up(request, identity, intent)


@login_not_required
@never_cache
def newcomer(request: HttpRequest) -> HttpResponse:
    """Asks before making what may be someone's second account."""
    if _NEWCOMER not in request.session:
        raise RefusedError(handshake.EXPIRED)
    identity, intent, since = msgspec.convert(request.session[_NEWCOMER], tuple[Identity, Intent, float])
    if time.time() - since > LIFETIME_SECONDS:
        raise RefusedError(handshake.EXPIRED)
    if request.method != "POST":
        return render(request, "signin/newcomer.html")
    del request.session[_NEWCOMER]
    return _sign_up(request, identity, intent)


def _admit(request: HttpRequest, identity: Identity, intent: Intent) -> Invitation | None:
    invitation = get_invitation_by_digest(intent.invitation) if intent.invitation else None
    if intent.join_code:
        VISITOR_RATE.hit(get_client_network(request))
    has_code = bool(intent.join_code and find_class_by_code(intent.join_code))
    sign_ins.check_admission(identity, invitation, has_code=has_code)
    return invitation


def _enter(request: HttpRequest, user: User, identity: Identity, intent: Intent) -> HttpResponse:
    is_new_address = not selectors.get_verified_addresses(user).issuperset(identity.addresses)
    sign_ins.refresh(identity, user)
    if is_new_address:
        places.invite_user(user)
    invitation = get_invitation_by_digest(intent.invitation) if intent.invitation else None
    log_in(request, user)
    if invitation and invitation.makes_organiser:
        use_invitation(invitation, user)
        messages.success(request, "You are an organiser.")
        return redirect("organise")
    return redirect(intent.next_path or settings.LOGIN_REDIRECT_URL)


def _sign_up(request: HttpRequest, identity: Identity, intent: Intent) -> HttpResponse:
    invitation = _admit(request, identity, intent)
    if invitation is None:
        limit_sign_ups(request)
    user = sign_ins.create_user(identity, invitation)
    log_in(request, user)
    places.invite_user(user)
    place = selectors.get_offered_places(user).first()
    if place and not intent.is_for_terminal:
        return redirect("roster-invitation", place.pk)
    messages.success(request, f"Welcome. Your public name is {user}. You can change it on your account page.")
    return redirect(intent.next_path or ("organise" if user.is_organiser else settings.SIGN_UP_REDIRECT_URL))


@require_POST
@login_required
def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_user(request)
    sign_ins.unlink(get_object_or_404(SocialAccount, user=user, pk=pk), user)
    messages.success(request, "That sign-in is unlinked.")
    return redirect("account")
