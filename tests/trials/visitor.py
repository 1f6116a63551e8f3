"""An author on the host, who uses an arena in a guest."""

import os
import ssl
import subprocess

import httpx

from tests.e2e.arena import HOTEL
from tests.trials.debian import say


class Visitor:
    def __init__(self, url, folder, authority=None):
        self._url, self._folder = url, folder
        self._env = os.environ | {"HOTEL_URL": url} | ({"SSL_CERT_FILE": str(authority)} if authority else {})
        self._tls = ssl.create_default_context(cafile=authority)

    def hotel(self, *words, token=""):
        say(f"host$ hotel {' '.join(words)}")
        subprocess.run([HOTEL, *words], cwd=self._folder, env=self._env | {"HOTEL_TOKEN": token}, check=True)

    def _request(self, path):
        return httpx.get(f"{self._url}/{path}", verify=self._tls, timeout=300, trust_env=False)

    def is_served(self):
        try:
            return self._request("healthz").is_success
        except httpx.TransportError:
            return False

    def get(self, route):
        return self._request(f"api/v1/{route}").raise_for_status().json()

    def list_ranked(self):
        return {row["name"]: row for row in self.get("ladders/main/standings/")["results"] if row["games"]}

    def list_matches(self, status):
        return [match for match in self.get("matches/")["results"] if match["status"] == status]
