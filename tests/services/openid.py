"""An OpenID provider on loopback: Authlib's server, as the package oidc-provider-mock sets it up."""

import logging
import re
import threading
from contextlib import contextmanager

import httpx
import oidc_provider_mock
from werkzeug.serving import make_server

CALLBACK = "/accounts/sign-in/oidc/callback/"


@contextmanager
def serve(app):
    """Run a WSGI application on a free port, and give its URL."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()


def _use_no_other_host(response):
    if response.mimetype == "text/html":
        page = response.get_data(as_text=True)
        response.set_data(re.sub(r"<link\b[^>]*>", '<link rel="icon" href="data:,">', page))
    return response


class OpenIdProvider:
    """It checks the client's secret and callback. `environment` has the settings for the arena at this URL.

    Its log-in page asks only for a person's subject.
    """

    def __init__(self, arena_url):
        self._arena_url = arena_url

    def __enter__(self):
        app = oidc_provider_mock.app(require_client_registration=True)
        app.after_request(_use_no_other_host)
        self._server = serve(app)
        self.url = self._server.__enter__()
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self.environment = self.register(self._arena_url)
        return self

    def __exit__(self, *error):
        self.http.close()
        self._server.__exit__(*error)

    def register(self, arena_url, method="client_secret_basic"):
        details = {"redirect_uris": [arena_url + CALLBACK], "token_endpoint_auth_method": method}
        client = self.http.post("/oauth2/clients", json=details).raise_for_status().json()
        return {
            "HOTEL_OIDC_URL": self.url,
            "HOTEL_OIDC_CLIENT_ID": client["client_id"],
            "HOTEL_OIDC_CLIENT_SECRET": client["client_secret"],
        }

    def add_person(self, subject, **claims):
        """Such as `email`, `email_verified` and `name`."""
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def authorize(self, url, **form):
        """Answer the log-in page at this URL with `sub=SUBJECT` or `action="deny"`. Return the callback."""
        return self.http.post(url, data=form).headers["Location"]

    def authorize_in(self, page, subject):
        """Answer the log-in page that a Playwright page is about to show."""
        page.get_by_placeholder("sub").fill(subject)
        page.get_by_role("button", name="Authorize", exact=True).click()
