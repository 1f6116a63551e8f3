from django.urls import path

from hotel_platform.tournaments import api, organising, results_api, views
from hotel_platform.tournaments.life_cycle import ACTIONS

ONE = "tournaments/<slug:slug>/"
TABLE = f"{ONE}rounds/<id:number>/tables/<id:table>/"

urlpatterns = [
    path("tournaments/", views.tournaments, name="tournaments"),
    path("tournaments/new/", organising.edit, name="tournament-new"),
    path(ONE, views.tournament, name="tournament"),
    path(f"{ONE}entrants/", views.entrants, name="tournament-entrants"),
    path(f"{ONE}bracket/", views.bracket, name="tournament-bracket"),
    path(f"{ONE}standings/", views.standings, name="tournament-standings"),
    path(f"{ONE}cross-table/", views.cross_table, name="tournament-cross-table"),
    path(f"{ONE}rounds/", views.rounds, name="tournament-rounds"),
    path(f"{ONE}rounds/<id:number>/", views.rounds, name="tournament-round"),
    path(TABLE, views.table, name="tournament-table"),
    path(f"{ONE}standings.csv", views.standings_csv, name="tournament-standings-csv"),
    path(f"{ONE}results.csv", views.results_csv, name="tournament-results-csv"),
    path(f"{ONE}manage/", organising.manage, name="tournament-manage"),
    path(f"{ONE}edit/", organising.edit, name="tournament-edit"),
    path(f"{ONE}reveal/", organising.reveal, name="tournament-reveal"),
    path(f"{ONE}delete/", organising.delete, name="tournament-delete"),
    path(f"{ONE}enter/", organising.enter, name="tournament-enter"),
    path(f"{ONE}entries/<id:pk>/withdraw/", organising.withdraw, name="tournament-withdraw"),
    path(f"{ONE}entries/<id:pk>/disqualify/", organising.disqualify, name="tournament-disqualify"),
    path(f"{ONE}invite/", organising.invite, name="tournament-invite"),
    path(f"{ONE}invitations/<id:pk>/delete/", organising.uninvite, name="tournament-uninvite"),
    path(f"{ONE}seeding/", organising.seed, name="tournament-seeding"),
    path(f"{TABLE}retry/", organising.retry, name="tournament-retry"),
    path(f"{TABLE}settle/", organising.settle, name="tournament-settle"),
    *(path(f"{ONE}{name}/", organising.act, {"action": name}, f"tournament-{name}") for name in ACTIONS),
]
api_urlpatterns = [
    path("tournaments/", api.Tournaments.as_view(), name="tournaments"),
    path(ONE, api.TournamentDetail.as_view(), name="tournament"),
    path(f"{ONE}reveal/", api.Reveal.as_view(), name="tournament-reveal"),
    path(f"{ONE}ruleset/", api.TournamentRuleset.as_view(), name="tournament-ruleset"),
    path(f"{ONE}forecast/", api.Forecast.as_view(), name="tournament-forecast"),
    path(f"{ONE}entries/", api.Entries.as_view(), name="tournament-entries"),
    path(f"{ONE}entries/<id:pk>/withdraw/", api.Withdraw.as_view(), name="tournament-withdraw"),
    path(f"{ONE}entries/<id:pk>/disqualify/", api.Disqualify.as_view(), name="tournament-disqualify"),
    path(f"{ONE}seeding/", api.Seeds.as_view(), name="tournament-seeding"),
    path(f"{ONE}invitations/", api.Invitations.as_view(), name="tournament-invitations"),
    path(f"{ONE}invitations/<id:pk>/", api.InvitationDetail.as_view(), name="tournament-invitation"),
    path(f"{ONE}standings/", results_api.Standings.as_view(), name="tournament-standings"),
    path(f"{ONE}bracket/", results_api.Bracket.as_view(), name="tournament-bracket"),
    path(f"{ONE}rounds/<id:number>/", results_api.RoundDetail.as_view(), name="tournament-round"),
    path(f"{ONE}stuck/", results_api.StuckMatches.as_view(), name="tournament-stuck"),
    path(f"{TABLE}retry/", api.Retry.as_view(), name="tournament-retry"),
    path(f"{TABLE}settle/", api.Settle.as_view(), name="tournament-settle"),
    path(f"{ONE}standings.csv", results_api.StandingsSheet.as_view(), name="tournament-standings-csv"),
    path(f"{ONE}results.csv", results_api.ResultsSheet.as_view(), name="tournament-results-csv"),
    path(f"{ONE}archive/", results_api.Archive.as_view(), name="tournament-archive"),
    *(
        path(f"{ONE}{name}/", api.Action.as_view(), {"action": name}, f"tournament-{name}")
        for name in ACTIONS
    ),
]
