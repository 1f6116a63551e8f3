"""Every route, with who may use it. A `{name}` is one of the world's ids."""

from datetime import UTC, datetime, timedelta

from hotel_platform.tournaments.services.lifecycle import ACTIONS
from tests.platform.accounts.helpers import NEW_PASSWORD, PASSWORD
from tests.platform.arena import BOT_SOURCE
from tests.platform.trust.rows import (
    ANYONE,
    API,
    ASSISTANT,
    AUTHOR,
    CLASS_STAFF,
    NOBODY,
    OPERATOR,
    ORGANISERS,
    OWNER,
    STAFF,
    TEACHER,
    TEAM,
    USERS,
    WORKER,
    File,
    act,
    api,
    both,
    call,
    form,
    page,
    post,
    under,
)
from tests.platform.trust.world import PARTS

BOT, ROSTER = File("bot.py", BOT_SOURCE), File("roster.csv", "name\nGrace Hopper\n")
LADDER = {"name": "New", "ruleset": "classic", "seats": 2, "deals": 1, "bots_per_owner": 1}
CUP = {"name": "New", "format": "swiss", "admission": "open", "seeding": "lot", "bots_per_owner": 1}
CUP |= dict.fromkeys(["table_size", "qualifiers", "league_deals", "knock_out_deals", "final_deals"], 2)
CUP |= {"tie_deals": 1, "tie_cap": 1}

SITE = [
    *page(ANYONE, "/", "/healthz", "/livez", "/api/docs/", "/kit/", "/kit/requirements.txt", "/kit/{kit}"),
    *page(NOBODY, "/metrics"),  # While a round is held back, it needs its own token.
    *page(ANYONE, "/readyz", also=503),
    *page(ANYONE, *under("/guide/", "", "api/", "images/viewer.png", "source/{kit_file}")),
    *page(ORGANISERS, "/organise/", "/organise/operations/"),
    *api(ANYONE, "/schema/"),
]
ACCOUNTS = [
    *page(USERS, "/accounts/"),
    *api(USERS, "/me/"),
    *form(ANYONE, "/accounts/signup/", username="new", password=PASSWORD),
    *form(ANYONE, "/accounts/signup/{invitation}/", username="new", password=PASSWORD),
    *form(ANYONE, "/accounts/login/", username="owner", password=PASSWORD),
    *form(ANYONE, "/accounts/forgotten/", account="owner"),
    *form(ANYONE, "/key/{key}/", password=PASSWORD),
    *post(ANYONE, "/accounts/logout/"),
    *form(USERS, "/accounts/password/", current=PASSWORD, password=NEW_PASSWORD),
    *form(USERS, "/accounts/email/", current=PASSWORD, email="new@example.test"),
    *form(USERS, "/accounts/delete/", 409, current=PASSWORD),
    *form(USERS, "/accounts/tokens/"),
    *post(OWNER, "/accounts/tokens/{token}/revoke/"),
    *form(ORGANISERS, "/organise/invitations/", count=1),
    *post(OPERATOR, "/organise/invitations/", count=1, organiser="on"),
    *post(ORGANISERS, "/organise/invitations/revoke/"),
    *form(OPERATOR, "/organise/organisers/", username="author"),
    *post(OPERATOR, "/organise/organisers/{rival}/dismiss/"),
]
TEAMS = [
    *form(USERS, "/teams/", name="New"),
    *call(USERS, "POST", "/teams/", name="New"),
    *api(ANYONE, "/teams/"),
    *both(ANYONE, "/teams/{team}/"),
    *act(TEAM, "/teams/{team}/invite/", username="rival"),
    *act(TEAM, "/teams/{team}/leave/"),
    *api(TEAM, "/teams/{team}/awaited/"),
    *act(TEAM, "/teams/{team}/awaited/{awaited}/let-in/"),
    *api(USERS, "/team-invitations/"),
    *act(AUTHOR, "/team-invitations/{offer}/accept/"),
    *post(TEAM | AUTHOR, "/team-invitations/{offer}/dismiss/"),
    *call(TEAM | AUTHOR, "DELETE", "/team-invitations/{offer}/"),
]
BOTS = [
    *page(USERS, "/bots/mine/"),
    *form(USERS, "/bots/upload/", name="another", package=BOT),
    *call(USERS, "POST", "/bots/", name="another", package=BOT),
    *api(ANYONE, "/bots/", "/versions/", "/libraries/"),
    *both(ANYONE, "/bots/{bot}/", "/versions/{version}/", "/versions/{solo}/"),
    *both(TEAM | STAFF, "/versions/{version}/package/"),
    *both(OWNER, "/versions/{solo}/package/"),
    *api(OWNER, "/versions/{new}/package/"),
    *api(ANYONE, "/versions/{homework}/"),
    *api(STAFF | AUTHOR | ASSISTANT, "/versions/{homework}/package/"),
    *act(STAFF, "/versions/{homework}/release/"),
]
MATCHES = [
    *api(ANYONE, "/games/export/"),
    *both(ANYONE, "/matches/", *under("/matches/", "{match}/", "{queued}/", "{running}/", "{stuck}/")),
    *api(ANYONE, "/games/"),
    *api(OWNER | OPERATOR, "/matches/{compared}/"),
    *both(TEAM | STAFF, "/matches/{private_match}/"),
    *both(STAFF, "/matches/{held_match}/"),
    *(
        row
        for who, game in [(ANYONE, "{game}"), (TEAM | STAFF, "{private_game}"), (STAFF, "{held_game}")]
        for row in [
            *both(who, f"/games/{game}/"),
            *page(who, *under(f"/games/{game}/", "viewer.json", "chances.json", "replay.html")),
            *api(who, f"/games/{game}/replay/"),
            *api(who & USERS, f"/games/{game}/logs/"),
        ]
    ),
]
L, T = "/ladders/club/", "/tournaments/"
LADDERS = [
    *both(ANYONE, "/ladders/", *under(L, "", "rulings/", "head-to-head/{version}/")),
    *api(ANYONE, *under(L, "ruleset/", "standings/", "seasons/", "benches/", "history/{bot}/")),
    *api(ANYONE, *under(L, "export/results.csv")),
    *api(ANYONE, *under(L, "seasons/1/", "revisions/")),
    *page(ANYONE, API + L + "archive/", also=409),
    *api(USERS, L + "places/", L + "extensions/"),
    *both(USERS, L + "entries/"),
    *post(STAFF, L + "schedule/", deadline="2089-01-01T00:00"),
    *call(STAFF, "PATCH", L + "seasons/1/", deadline="2089-01-01T00:00Z"),
    *act(STAFF, L + "extensions/", user="author", deadline="2092-01-01T00:00Z"),
    *post(STAFF, L + "extensions/{extension}/revoke/"),
    *call(STAFF, "DELETE", L + "extensions/{extension}/"),
    *post(STAFF, "/ladders/spare/archived/", archived="true"),
    *post(STAFF, "/ladders/spare/delete/"),
    *call(STAFF, "DELETE", "/ladders/spare/"),
    *form(ORGANISERS, "/ladders/new/", slug="new-one", **LADDER),
    *call(ORGANISERS, "POST", "/ladders/", slug="new-one"),
    *call(OPERATOR, "POST", "/ladders/", slug="new-one", enters_authors=True),
    *form(STAFF, L + "edit/", organisers="organiser", **LADDER),
    *call(STAFF, "PATCH", L, deals=3),
    *call(OPERATOR, "PATCH", "/ladders/main/", run_by_all_organisers=True),
    *page(STAFF, L + "manage/"),
    *api(STAFF, L + "feeders/"),
    *post(TEAM, L + "places/{bot}/activate/"),
    *call(TEAM, "PUT", L + "places/{bot}/"),
    *post(TEAM, L + "places/{bot}/withdraw/"),
    *call(TEAM, "DELETE", L + "places/{bot}/"),
    *act(STAFF, L + "seasons/", step="pause"),
    *post(STAFF, L + "rulings/new/", match="{rated}", reason="Because."),
    *call(STAFF, "POST", L + "rulings/", match="{rated}", reason="Because."),
    *act(STAFF, L + "rulings/{ruling}/lift/"),
    *post(STAFF, L + "benches/{benched}/release/"),
    *call(STAFF, "DELETE", L + "benches/{benched}/"),
]
H = "/ladders/hidden/"
PRIVATE_LADDER = [
    *both(TEAM | STAFF, *under(H, "", "rulings/"), "/matches/{hidden_match}/"),
    *api(
        TEAM | STAFF,
        *under(H, "standings/", "seasons/1/", "export/results.csv"),
        "/games/{hidden_game}/replay/",
    ),
    *page(TEAM | STAFF, "/games/{hidden_game}/"),
    *page(ANYONE, "/matches/?ladder=hidden", T + "paused/entrants/"),
    *api(ANYONE, "/games/export/?ladder=hidden", T + "paused/"),
    *page(STAFF, H + "classes/"),
    *api(STAFF, H + "classes/"),
    *act(TEACHER, H + "classes/", id="{room}"),
    *post(STAFF, H + "classes/{other_room}/remove/"),
    *call(STAFF, "DELETE", H + "classes/{other_room}/"),
]
CHALLENGES = [
    *both(USERS, "/challenges/", "/comparisons/"),
    *post(TEAM, "/challenges/", version="{version}", opponent="{house}", ladder="main"),
    *call(TEAM, "POST", "/challenges/", version="{version}", opponents=["{house}"]),
    *post(OWNER, "/comparisons/", new="{solo}", old="{version}", ladder="main", margin=0.1),
    *call(OWNER, "POST", "/comparisons/", 429, new="{solo}", old="{version}"),
    *both(OWNER, "/comparisons/{comparison}/"),
    *act(OWNER, "/comparisons/{comparison}/cancel/"),
]
RESULTS = ("", "standings/", "rounds/1/")
PAGES = ("entrants/", "rounds/", "rounds/1/tables/1/", "standings.csv", "results.csv")
STEPS = {"open": "draft", "pause": "cup", "resume": "paused", "reveal-all": "held"}
STEPS["restore-deadline"] = "reopened"
EXTENDED = (datetime.now(UTC) + timedelta(days=30)).isoformat()
TOURNAMENTS = [
    *both(ANYONE, T, T + "coming/", *under(T + "held/", *RESULTS, "bracket/", "standings/?peek=true")),
    *page(ANYONE, *under(T + "held/", *PAGES, "rounds/1/tables/1/?peek=true")),
    *api(ANYONE, T + "held/rounds/1/?peek=true", T + "coming/forecast/", T + "coming/entries/"),
    *api(STAFF, T + "held/archive/?peek=true"),
    *both(TEAM | STAFF, *under(T + "private/", *RESULTS)),
    *page(TEAM | STAFF, *under(T + "private/", *PAGES, "cross-table/")),
    *api(TEAM | STAFF, *under(T + "private/", "archive/", "entries/", "bracket/", "forecast/")),
    *both(STAFF, T + "draft/"),
    *page(ANYONE, T + "cup/rounds/1/tables/1/"),
    *form(ORGANISERS, T + "new/", **CUP),
    *call(ORGANISERS, "POST", T, **CUP),
    *page(STAFF, T + "coming/manage/", T + "cup/manage/"),
    *form(STAFF, T + "coming/edit/", **CUP),
    *call(STAFF, "PATCH", T + "coming/", name="Renamed"),
    *call(STAFF, "PATCH", T + "held/", organisers=["organiser", "rival"]),
    *post(STAFF, T + "draft/delete/"),
    *call(STAFF, "DELETE", T + "draft/"),
    *post(STAFF | AUTHOR, T + "coming/enter/", bot="{homework_bot}"),
    *call(STAFF | AUTHOR, "POST", T + "coming/entries/", bot="{homework_bot}"),
    *act(TEAM | STAFF, T + "coming/entries/{entry}/withdraw/"),
    *act(STAFF, T + "cup/entries/{seat}/disqualify/", reason="Because."),
    *api(STAFF, T + "coming/invitations/", T + "cup/stuck/"),
    *post(STAFF, T + "coming/invite/", usernames="author"),
    *call(STAFF, "POST", T + "coming/invitations/", usernames=["author"]),
    *post(STAFF, T + "coming/invitations/{invited}/delete/"),
    *call(STAFF, "DELETE", T + "coming/invitations/{invited}/"),
    *post(STAFF, T + "coming/seeding/", **{"seed-{entry}": 1}),
    *call(STAFF, "PUT", T + "coming/seeding/", entries=["{entry}"]),
    *act(STAFF, T + "cup/rounds/1/tables/1/retry/"),
    *post(STAFF, T + "cup/rounds/1/tables/1/settle/", rank=[1, 2], reason="Because."),
    *call(STAFF, "POST", T + "cup/rounds/1/tables/1/settle/", ranks=[1, 2], reason="Because."),
    *act(STAFF, T + "held/reveal/"),
    *post(STAFF, T + "coming/extend/", entry="{entry}", deadline=EXTENDED),
    *post(STAFF, T + "coming/entries/{entry}/extension/delete/"),
    *call(STAFF, "PUT", T + "coming/entries/{entry}/extension/", deadline=EXTENDED),
    *call(STAFF, "DELETE", T + "coming/entries/{entry}/extension/"),
    *api(ANYONE, T + "coming/ruleset/"),
    *api(TEAM | STAFF, *under(T + "private/", "ruleset/", "standings.csv", "results.csv")),
    *(row for step in ACTIONS for row in act(STAFF, f"{T}{STEPS.get(step, 'coming')}/{step}/")),
]
C = "/classes/{room}/"
CLASSES = [
    *page(ANYONE, "/join/"),
    *page(ANYONE, "/join/{code}/"),
    *post(ANYONE, "/join/{code}/", 409, name="A Name", username="new", password=PASSWORD),
    *form(AUTHOR, "/accounts/classes/{member}/"),
    *post(AUTHOR, "/accounts/classes/{member}/leave/"),
    *post(AUTHOR, "/accounts/classes/{member}/username/"),
    *form(ORGANISERS, "/classes/new/", name="New"),
    *call(ORGANISERS, "POST", "/classes/", name="New"),
    *api(USERS, "/classes/"),
    *both(CLASS_STAFF, C),
    *call(TEACHER, "PATCH", C, description="Read this first."),
    *api(TEACHER, "/classes/{other_room}/"),
    *api(CLASS_STAFF, *under(C, "assistants/", "members/", "members/{member}/", "results/", "sources/")),
    *post(TEACHER, C + "settings/", **{"assistant-username": "owner"}),
    *call(TEACHER, "POST", C + "assistants/", username="owner"),
    *post(CLASS_STAFF, C + "assistants/{assistant}/remove/"),
    *call(CLASS_STAFF, "DELETE", C + "assistants/{assistant}/"),
    *page(CLASS_STAFF, *under(C, "projector/", "results.csv", "sources.zip")),
    *form(TEACHER, C + "settings/", name="Renamed"),
    *post(TEACHER, C + "settings/", username="rival"),
    *form(TEACHER, C + "roster/", roster=ROSTER),
    *call(TEACHER, "POST", C + "roster/", roster=ROSTER, apply=True),
    *post(TEACHER, C + "roster/confirm/", plan="{plan}"),
    *form(TEACHER, C + "members/{member}/", name="Corrected"),
    *call(TEACHER, "PATCH", C + "members/{member}/", student_id="7"),
    *api(TEACHER, C + "usernames/"),
    *act(TEACHER, C + "usernames/"),
    *act(TEACHER, C + "links/"),
    *api(TEACHER, C + "late-members/"),
    *act(TEACHER, C + "late-members/", also=409, members=["{member}"]),
    *(
        row
        for end in ("delete/", "code/", "members/{member}/link/", "members/{member}/remove/")
        for row in post(TEACHER, C + end)
    ),
    *both(CLASS_STAFF, C + "teams/"),
    *post(TEACHER, C + "teams/", team="Red", members=["{member}"]),
    *call(TEACHER, "POST", C + "teams/", assign=[{"member": "{member}", "team": "Red"}], locked=True),
    *post(TEACHER, C + "teams/lock/"),
    *post(TEACHER, C + "organisers/{colleague}/remove/"),
    *api({"rival"}, *under("/classes/{rivals_room}/", "members/", "sources/")),
    *post(NOBODY, "/classes/{rivals_room}/members/{rivals_member}/link/"),
]
PRACTICE = [
    *form(ANYONE, "/play/", ruleset="classic", first="random", short="on"),
    *page(OWNER, *under("/play/{practice}/", "", "moves.json", "watch/")),
    *page(OWNER, *under("/play/{practice}/", "viewer.json", "chances.json", "replay.json"), also=409),
    *page(OWNER, "/play/{practice}/replay.html", also=409),
    *post(OWNER, "/play/{practice}/moves.json", 409, step=9999, action="pass"),
]
OPERATIONS = [
    *api(ORGANISERS, "/jobs/", "/workers/"),
    *api(OPERATOR, "/worker-tokens/"),
    *post(OPERATOR, "/organise/worker-tokens/{worker_token}/revoke/"),
    *call(OPERATOR, "POST", "/worker-tokens/{worker_token}/revoke/"),
    *(row for end in ("retry", "cancel") for row in post(STAFF, f"/organise/jobs/{{stuck_job}}/{end}/")),
    *(row for end in ("retry", "cancel") for row in call(STAFF, "POST", f"/jobs/{{stuck_job}}/{end}/")),
]
AUDIT = [
    row
    for who, stem in [(OPERATOR, "/"), (STAFF, L), (STAFF, T + "held/"), (TEACHER, C)]
    for row in both(who, *under(stem, "audit/", "audit.csv"))
]
WORKERS = [
    *call(WORKER, "POST", "/worker/hello/", worker="w", runtimes=[], slots=1),
    *call(WORKER, "POST", "/worker/claim/", worker="w", runtimes=["python"]),
    *call(WORKER, "POST", "/worker/jobs/{queued_job}/claim/", worker="w"),
    *api(NOBODY, *(f"/worker/jobs/{job}/1/packages/{{solo_digest}}/" for job in ("{job}", "{others_job}"))),
    *api(WORKER, "/worker/jobs/{job}/1/packages/{digest}/"),
    *(
        row
        for who, attempt in [(WORKER, "/worker/jobs/{job}/1/"), (NOBODY, "/worker/jobs/{others_job}/1/")]
        for row in [
            *call(who, "POST", attempt + "heartbeat/", games_done=1),
            *call(who, "POST", attempt + "give-up/", reason="No.", stopping=True),
            *call(who, "POST", attempt + "report/", raw="report"),
            *call(who, "PUT", attempt + "program/", raw="program"),
        ]
    ),
]
SECTIONS = {
    "site": SITE,
    "accounts": ACCOUNTS,
    "teams": TEAMS,
    "bots": BOTS,
    "matches": MATCHES,
    "ladders": LADDERS,
    "private_ladder": PRIVATE_LADDER,
    "challenges": CHALLENGES,
    "tournaments": TOURNAMENTS,
    "classes": CLASSES,
    "practice": PRACTICE,
    "operations": OPERATIONS,
    "audit": AUDIT,
    "workers": WORKERS,
    **{app: part.ROWS for app, part in PARTS.items()},
}
TABLE = [row for rows in SECTIONS.values() for row in rows]
