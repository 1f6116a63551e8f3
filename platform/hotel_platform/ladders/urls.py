from django.urls import path

from hotel_platform.ladders import organiser_views, views
from hotel_platform.ladders.api import ladders, record

_LADDER = "ladders/<slug:slug>"

urlpatterns = [
    path("ladders/", views.ladder_list, name="ladders"),
    path("ladders/new/", organiser_views.create, name="ladder-new"),
    path(f"{_LADDER}/", views.ladder_detail, name="ladder"),
    path(f"{_LADDER}/rulings/", views.ruling_list, name="ladder-rulings"),
    path(f"{_LADDER}/entries/", views.entry_list, name="ladder-entries"),
    path(f"{_LADDER}/head-to-head/<id:pk>/", views.head_to_head, name="ladder-head-to-head"),
    path(f"{_LADDER}/places/<id:pk>/activate/", views.activate, name="ladder-activate"),
    path(f"{_LADDER}/places/<id:pk>/withdraw/", views.withdraw, name="ladder-withdraw"),
    path(f"{_LADDER}/edit/", organiser_views.edit, name="ladder-edit"),
    path(f"{_LADDER}/manage/", organiser_views.manage, name="ladder-manage"),
    path(f"{_LADDER}/seasons/", organiser_views.change_season, name="ladder-season"),
    path(f"{_LADDER}/schedule/", organiser_views.schedule, name="ladder-schedule"),
    path(f"{_LADDER}/extensions/", organiser_views.extend, name="ladder-extend"),
    path(f"{_LADDER}/extensions/<id:pk>/revoke/", organiser_views.revoke, name="ladder-revoke-extension"),
    path(f"{_LADDER}/archived/", organiser_views.change_archived, name="ladder-archived"),
    path(f"{_LADDER}/delete/", organiser_views.delete, name="ladder-delete"),
    path(f"{_LADDER}/rulings/new/", organiser_views.add_ruling, name="ladder-rule"),
    path(f"{_LADDER}/rulings/<id:pk>/lift/", organiser_views.lift, name="ladder-lift"),
    path(f"{_LADDER}/benches/<id:pk>/release/", organiser_views.release, name="ladder-release"),
]
api_urlpatterns = [
    path("ladders/", ladders.LadderList.as_view(), name="ladders"),
    path(f"{_LADDER}/", ladders.LadderDetail.as_view(), name="ladder"),
    path(f"{_LADDER}/ruleset/", ladders.LadderRuleset.as_view(), name="ladder-ruleset"),
    path(f"{_LADDER}/standings/", ladders.StandingList.as_view(), name="standings"),
    path(f"{_LADDER}/export/<slug:table>.<slug:form>", ladders.SeasonExport.as_view(), name="ladder-export"),
    path(f"{_LADDER}/seasons/", ladders.SeasonList.as_view(), name="ladder-seasons"),
    path(f"{_LADDER}/seasons/<id:number>/", record.SeasonDetail.as_view(), name="ladder-season"),
    path(f"{_LADDER}/entries/", record.EntryList.as_view(), name="ladder-entries"),
    path(f"{_LADDER}/extensions/", record.ExtensionList.as_view(), name="ladder-extensions"),
    path(f"{_LADDER}/extensions/<id:pk>/", record.ExtensionDetail.as_view(), name="ladder-extension"),
    path(f"{_LADDER}/revisions/", record.RevisionList.as_view(), name="ladder-revisions"),
    path(f"{_LADDER}/archive/", record.SeasonArchive.as_view(), name="ladder-archive"),
    path(f"{_LADDER}/places/", ladders.PlaceList.as_view(), name="ladder-places"),
    path(f"{_LADDER}/places/<id:bot>/", ladders.PlaceDetail.as_view(), name="ladder-place"),
    path(f"{_LADDER}/rulings/", ladders.RulingList.as_view(), name="ladder-rulings"),
    path(f"{_LADDER}/rulings/<id:pk>/lift/", ladders.RulingLift.as_view(), name="ladder-lift"),
    path(f"{_LADDER}/benches/", ladders.BenchList.as_view(), name="ladder-benches"),
    path(f"{_LADDER}/benches/<id:version>/", ladders.BenchDetail.as_view(), name="ladder-bench"),
    path(f"{_LADDER}/history/<id:bot>/", ladders.RatingHistory.as_view(), name="ladder-history"),
    path(f"{_LADDER}/head-to-head/<id:version>/", ladders.HeadToHead.as_view(), name="ladder-head-to-head"),
    path(f"{_LADDER}/feeders/", ladders.SuspicionList.as_view(), name="ladder-feeders"),
]
