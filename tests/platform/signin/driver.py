"""Signing in with the test's provider, as a browser does."""

from django.test import Client

from hotel_platform.accounts import conf
from hotel_platform.accounts.models import User
from hotel_platform.signin.conf import read_providers
from tests.platform.page_forms import find_form

START = "/accounts/sign-in/oidc/"
ADA = {"email": "Ada@Example.edu", "email_verified": True, "name": "Ada Lovelace"}


def whoami(browser):
    return browser.get("/api/v1/me/").json().get("username")


def get_user(browser):
    return User.objects.get(username=whoami(browser))


def grow_stale(browser):
    """As if the log-in were eleven minutes old."""
    session = browser.session
    session["logged_in_at"] -= 660
    session.save()


class SignInDriver:
    def __init__(self, provider, settings, monkeypatch):
        self.provider, self._settings, self._monkeypatch = provider, settings, monkeypatch

    def configure(self, **variables):
        """As if the arena had started again with these variables too."""
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)
        self._monkeypatch.setattr(conf, "SIGN_UP", conf.read_sign_up_mode())
        self._monkeypatch.setattr(conf, "SIGN_IN_DOMAINS", conf.read_domains("HOTEL_SIGN_IN_DOMAINS"))
        self._monkeypatch.setattr(conf, "PASSWORDS", conf.read_switch("HOTEL_PASSWORDS", "on"))
        self._monkeypatch.setattr(conf, "REQUIRE_LOG_IN", conf.read_switch("HOTEL_REQUIRE_LOG_IN", "off"))
        self._settings.SOCIALACCOUNT_PROVIDERS = read_providers()

    def press(self, browser, page="/accounts/login/", action=START, **typed):
        """Press the button, and return the page that leads on to the provider."""
        return browser.get(find_form(browser.get(page), action).send(browser, **typed).url)

    def come_back(self, browser, onward, subject="ada", claims=ADA):
        self.provider.add_person(subject, **claims)
        return browser.get(self.provider.authorize(onward.context["url"], sub=subject))

    def attempt(self, subject="ada", claims=ADA, page="/accounts/login/", browser=None):
        """Return the arena's response to the callback. Its `client` is the browser."""
        browser = browser or Client()
        return self.come_back(browser, self.press(browser, page), subject, claims)

    def sign_in(self, *args, **options):
        """Return the browser, which has a new account if the subject had none."""
        response = self.attempt(*args, **options)
        assert response.status_code == 302, response.text
        if response.url == "/accounts/sign-in/new/":
            response.client.post(response.url)
        return response.client

    def link(self, browser, subject="ada", claims=ADA, **typed):
        onward = self.press(browser, f"{START}link/", f"{START}link/", **typed)
        return self.come_back(browser, onward, subject, claims)
