from django.urls import path

from hotel_platform.tournaments import api, organiser_views, views
from hotel_platform.tournaments.services.lifecycle import ACTIONS

BASE = "tournaments/<slug:slug>/"
TABLE = f"{BASE}rounds/<id:number>/tables/<id:table>/"

urlpatterns = [
    path("tournaments/", views.tournament_list, name="tournaments"),
    path("tournaments/new/", organiser_views.edit, name="tournament-new"),
    path(BASE, views.tournament_detail, name="tournament"),
    path(f"{BASE}entrants/", views.entrants, name="tournament-entrants"),
    path(f"{BASE}bracket/", views.bracket, name="tournament-bracket"),
    path(f"{BASE}standings/", views.standings, name="tournament-standings"),
    path(f"{BASE}cross-table/", views.cross_table, name="tournament-cross-table"),
    path(f"{BASE}rounds/", views.round_detail, name="tournament-rounds"),
    path(f"{BASE}rounds/<id:number>/", views.round_detail, name="tournament-round"),
    path(TABLE, views.table_detail, name="tournament-table"),
    path(f"{BASE}standings.csv", views.standings_csv, name="tournament-standings-csv"),
    path(f"{BASE}results.csv", views.results_csv, name="tournament-results-csv"),
    path(f"{BASE}manage/", organiser_views.manage, name="tournament-manage"),
    path(f"{BASE}edit/", organiser_views.edit, name="tournament-edit"),
    path(f"{BASE}reveal/", organiser_views.reveal, name="tournament-reveal"),
    path(f"{BASE}delete/", organiser_views.delete, name="tournament-delete"),
    path(f"{BASE}enter/", organiser_views.enter, name="tournament-enter"),
    path(f"{BASE}entries/<id:pk>/withdraw/", organiser_views.withdraw, name="tournament-withdraw"),
    path(f"{BASE}entries/<id:pk>/disqualify/", organiser_views.disqualify, name="tournament-disqualify"),
    path(f"{BASE}extend/", organiser_views.extend, name="tournament-extend"),
    path(
        f"{BASE}entries/<id:pk>/extension/delete/",
        organiser_views.revoke_extension,
        name="tournament-revoke-extension",
    ),
    path(f"{BASE}invite/", organiser_views.invite, name="tournament-invite"),
    path(f"{BASE}invitations/<id:pk>/delete/", organiser_views.uninvite, name="tournament-uninvite"),
    path(f"{BASE}seeding/", organiser_views.set_seeds, name="tournament-seeding"),
    path(f"{TABLE}retry/", organiser_views.retry, name="tournament-retry"),
    path(f"{TABLE}settle/", organiser_views.settle, name="tournament-settle"),
]
api_urlpatterns = [
    path("tournaments/", api.TournamentList.as_view(), name="tournaments"),
    path(BASE, api.TournamentDetail.as_view(), name="tournament"),
    path(f"{BASE}reveal/", api.Reveal.as_view(), name="tournament-reveal"),
    path(f"{BASE}ruleset/", api.RulesetDownload.as_view(), name="tournament-ruleset"),
    path(f"{BASE}forecast/", api.Forecast.as_view(), name="tournament-forecast"),
    path(f"{BASE}entries/", api.EntryList.as_view(), name="tournament-entries"),
    path(f"{BASE}entries/<id:pk>/withdraw/", api.Withdraw.as_view(), name="tournament-withdraw"),
    path(f"{BASE}entries/<id:pk>/disqualify/", api.Disqualify.as_view(), name="tournament-disqualify"),
    path(f"{BASE}entries/<id:pk>/extension/", api.Extension.as_view(), name="tournament-extension"),
    path(f"{BASE}seeding/", api.Seeds.as_view(), name="tournament-seeding"),
    path(f"{BASE}invitations/", api.InvitationList.as_view(), name="tournament-invitations"),
    path(f"{BASE}invitations/<id:pk>/", api.InvitationDetail.as_view(), name="tournament-invitation"),
    path(f"{BASE}standings/", api.StandingList.as_view(), name="tournament-standings"),
    path(f"{BASE}bracket/", api.Bracket.as_view(), name="tournament-bracket"),
    path(f"{BASE}rounds/<id:number>/", api.RoundDetail.as_view(), name="tournament-round"),
    path(f"{BASE}stuck/", api.StuckMatchList.as_view(), name="tournament-stuck"),
    path(f"{TABLE}retry/", api.Retry.as_view(), name="tournament-retry"),
    path(f"{TABLE}settle/", api.Settle.as_view(), name="tournament-settle"),
    path(f"{BASE}standings.csv", api.StandingsDownload.as_view(), name="tournament-standings-csv"),
    path(f"{BASE}results.csv", api.ResultsDownload.as_view(), name="tournament-results-csv"),
    path(f"{BASE}archive/", api.ArchiveDownload.as_view(), name="tournament-archive"),
]
for name in ACTIONS:
    route, kwargs = f"{BASE}{name}/", {"action": name}
    urlpatterns.append(path(route, organiser_views.apply_action, kwargs, f"tournament-{name}"))
    api_urlpatterns.append(path(route, api.Action.as_view(), kwargs, f"tournament-{name}"))
