"""This app's part of the table of who may use each route, with the routes that it added to `accounts`."""

from allauth.socialaccount.models import SocialAccount

from hotel_platform.accounts.services.addresses import make_confirmation_code
from hotel_platform.accounts.services.terminal_logins import approve_login, get_waiting_login, start_login
from hotel_platform.classes.models import Member
from hotel_platform.classes.services.membership import create_class
from tests.platform.trust.rows import ANYONE, OWNER, USERS, api, call, form, page, post

_OIDC, _PLACE = "/accounts/sign-in/oidc/", "/roster-invitations/{roster_place}/"

ROWS = [
    # The world has no provider and no mail server. tests/platform/signin uses these routes with them.
    *post(ANYONE, _OIDC, 404),
    *page(ANYONE, f"{_OIDC}onward/", f"{_OIDC}callback/", "/accounts/sign-in/github/callback/", also=404),
    *page(USERS, f"{_OIDC}link/", also=404),
    *post(USERS, f"{_OIDC}link/", 404),
    *page(ANYONE, "/accounts/sign-in/new/", also=400),
    *post(ANYONE, "/accounts/sign-in/new/", 400),
    *post(USERS, "/accounts/email/confirm/", 409),
    *call(USERS, "POST", "/me/email/confirm/", 409),
    # The link is the owner's, and anyone else gets a 409.
    *page(USERS, "/accounts/email/confirm/{confirmation}/", also=409),
    *post(USERS, "/accounts/email/confirm/{confirmation}/", 409),
    *api(USERS, "/me/email/", "/me/sign-ins/", "/roster-invitations/"),
    *post(OWNER, "/accounts/sign-ins/{sign_in}/unlink/"),
    *call(OWNER, "DELETE", "/me/sign-ins/{sign_in}/"),
    *form(OWNER, f"/accounts{_PLACE}"),
    *post(OWNER, f"/accounts{_PLACE}decline/"),
    *call(OWNER, "POST", f"{_PLACE}accept/"),
    *call(OWNER, "POST", f"{_PLACE}decline/"),
    *form(USERS, "/accounts/name/", username="renamed"),
    *call(USERS, "PATCH", "/me/", username="renamed"),
    *form(USERS, "/cli/{terminal_code}/", approve="yes"),
    *call(ANYONE, "POST", "/logins/"),
    *call(ANYONE, "POST", "/logins/token/", secret="{terminal_secret}"),
]


def extend_world(world):
    ids, owner = world.ids, world.users["owner"]
    address = world.plant("a verified address", "verified@canary.test", OWNER)
    data = {"addresses": [address], "nickname": ""}
    ids.sign_in = SocialAccount.objects.create(
        user=owner,
        provider="https://issuer.test",
        uid=world.plant("a subject", "subject-canary", OWNER),
        extra_data=data,
    ).pk
    lecturer = world.arena.user("lecturer")
    lecturer.is_organiser = True
    room = create_class("Listed", by=lecturer)
    ids.roster_place = Member.objects.create(
        classroom=room, user=world.arena.user("listed"), email=address
    ).pk
    ids.confirmation = make_confirmation_code(owner)
    waiting, approved = start_login("127.0.0.1"), start_login("127.0.0.1")
    approve_login(get_waiting_login(approved.code), world.arena.user("forgetful"))
    ids.terminal_code, ids.terminal_secret = waiting.code, approved.secret
