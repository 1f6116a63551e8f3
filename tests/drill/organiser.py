"""The organiser, who is also the bots' author, and uses only the API."""

from itertools import count

import httpx

from tests.drill.cluster import URL

RULESET = 'extends = "classic"\nname = "short"\nmax_turns = 30\n'
BOT = """\
from hotel_bot import Bot, run

class Eager(Bot):
    def decide(self, state):
        print("bot {number} has", state.cash[state.seat])
        return state.legal_actions()[0 if state.auction else -1]

if __name__ == "__main__":
    run(Eager)
"""
_FORMATS = [{"format": "swiss", "rounds": 2}, {"format": "knock_out"}]
_DEALS = dict.fromkeys(["league_deals", "knock_out_deals", "final_deals", "tie_deals", "tie_cap"], 1)


class Organiser:
    def __init__(self, token):
        self.http = httpx.Client(
            base_url=f"{URL}/api/v1/",
            # A kept connection could meet a web server that has been killed since.
            headers={"Authorization": f"Token {token}", "Connection": "close"},
            timeout=120,
            trust_env=False,
            verify=False,
        )
        self._numbers = count(1)
        self._field = []
        self.tournaments = []

    def call(self, method, route, **content):
        answer = self.http.request(method, route, **content)
        assert answer.is_success, f"{method} {route}: {answer.status_code} {answer.text[:500]}"
        return answer

    def get(self, route):
        return self.call("GET", route).json()

    def every(self, route):
        while route:
            page = self.get(route)
            yield from page["results"]
            route = page["next"]

    def is_served(self):
        try:
            return self.http.get(f"{URL}/healthz").is_success
        except httpx.TransportError:
            return False

    def upload(self):
        """A new bot. The answer may be a refusal."""
        number = next(self._numbers)
        files = {"package": ("bot.py", BOT.format(number=number))}
        return self.http.post("bots/", data={"name": f"eager-{number}"}, files=files)

    def open_the_arena(self):
        settings = {"seats": 2, "deals": 1, "bots_per_owner": 10}
        self.call("PATCH", "ladders/main/", data=settings, files={"ruleset_file": ("short.toml", RULESET)})
        # Duels wait for the tournaments, which never stop here, so they would only delay the end.
        self.call("PUT", "ladders/main/bosses/", json={"bosses": []})
        for _ in range(2):
            self.upload().raise_for_status()
        slow = ("house:search", "house:master")
        self._field = [bot["id"] for bot in self.every("bots/") if bot["name"] not in slow]

    def tournament_is_over(self):
        return not self.tournaments or self.get(f"tournaments/{self.tournaments[-1]}/")["state"] == "finished"

    def keep_a_tournament_running(self):
        if not self.tournament_is_over():
            return
        slug, shape = f"cup-{len(self.tournaments) + 1}", _FORMATS[len(self.tournaments) % len(_FORMATS)]
        settings = {"slug": slug, "name": slug, "table_size": 3, "ruleset_toml": RULESET} | shape | _DEALS
        self.call("POST", "tournaments/", json=settings)
        for bot in self._field:
            self.call("POST", f"tournaments/{slug}/entries/", json={"bot": bot})
        self.call("POST", f"tournaments/{slug}/start/")
        self.tournaments.append(slug)

    def pause_the_ladder(self):
        self.call("POST", "ladders/main/seasons/", json={"step": "pause"})
